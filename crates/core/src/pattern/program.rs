//! Compiles a tree into instructions for the matcher.

use std::ops::Range;
use std::sync::Arc;

use super::reading::{Direction, Reading};
use super::set::CharSet;
use super::tree::{Assertion, BackReference, Node, Repeat, Tree};

/// Repetitions such as `a{3}` are written out, unless that takes more nodes than this. Then they are counted.
const MAX_WRITTEN_OUT: usize = 200_000;

/// An index into the instructions.
pub type Address = usize;

pub enum Instruction {
    Character(Arc<CharSet>, Direction),
    /// Takes as many characters as it can, and gives them back one by one.
    Run(Arc<CharSet>, Direction),
    /// Goes on at `first`, and if that fails, at `second`.
    Fork {
        first: Address,
        second: Address,
    },
    Jump(Address),
    /// Puts the offset into a register.
    Save(usize),
    Clear(Range<usize>),
    /// An optional round of a repetition fails if nothing is read between these two.
    BeginRound,
    EndRound,
    /// The same two for a repetition that is too large to write out.
    Count(Counter),
    EndCountedRound {
        register: usize,
        least: u32,
    },
    Assert(Assertion),
    /// Its body follows, and ends in `Accept`.
    Lookaround {
        negated: bool,
        after: Address,
    },
    BackReference(BackReference, Direction),
    Accept,
}

/// Decides from the rounds so far, which are in `register`, whether to start another or to go to `exit`.
pub struct Counter {
    pub register: usize,
    pub least: u32,
    pub most: Option<u32>,
    pub greedy: bool,
    pub exit: Address,
}

pub struct Program {
    pub instructions: Vec<Instruction>,
    /// For each instruction at which paths meet, its number among those. The matcher passes each once for an offset.
    pub junctions: Vec<Option<usize>>,
    pub junction_count: usize,
    /// The start and the end of each group, and then the counters.
    pub register_count: usize,
    pub reading: Reading,
    /// Whether the junctions make matching take linear time.
    pub is_linear: bool,
}

struct Compiler {
    instructions: Vec<Instruction>,
    register_count: usize,
    /// How many more nodes may be written out. `None` if repetitions are counted.
    room: Option<usize>,
}

impl Program {
    pub fn new(tree: &Tree) -> Self {
        Self::with_room(tree, MAX_WRITTEN_OUT)
    }

    pub fn with_room(tree: &Tree, room: usize) -> Self {
        let compile = |room| {
            let mut compiler = Compiler { instructions: Vec::new(), register_count: 2 * tree.group_names.len(), room };
            compiler.node(&tree.root, Direction::Forward);
            compiler.push(Instruction::Accept);
            compiler
        };
        let mut compiler = compile(Some(room));
        if compiler.is_full() {
            compiler = compile(None);
        }
        let Compiler { instructions, register_count, .. } = compiler;

        // These read registers, so a path that has failed once may succeed when it is reached another way.
        let reads_registers =
            instructions.iter().any(|it| matches!(it, Instruction::BackReference(..) | Instruction::Count(_)));
        let looks_around = instructions.iter().any(|it| matches!(it, Instruction::Lookaround { .. }));
        let junctions = if reads_registers { vec![None; instructions.len()] } else { find_junctions(&instructions) };
        Self {
            junction_count: junctions.iter().flatten().count(),
            junctions,
            instructions,
            register_count,
            reading: tree.reading,
            is_linear: !reads_registers && !looks_around,
        }
    }
}

/// Those in a lookaround are left out: to have passed one there does not mean to have failed.
fn find_junctions(instructions: &[Instruction]) -> Vec<Option<usize>> {
    let mut ways_in = vec![0; instructions.len()];
    ways_in[0] = 1;
    let mut address = 0;
    while let Some(instruction) = instructions.get(address) {
        let mut next = address + 1;
        match *instruction {
            Instruction::Fork { first, second } => {
                ways_in[first] += 1;
                ways_in[second] += 1;
            }
            Instruction::Jump(target) => ways_in[target] += 1,
            Instruction::Run(..) => {
                ways_in[address] += 1;
                ways_in[next] += 1;
            }
            Instruction::Lookaround { after, .. } => {
                ways_in[after] += 1;
                next = after;
            }
            Instruction::Accept => {}
            _ => ways_in[next] += 1,
        }
        address = next;
    }
    let mut numbers = 0..;
    ways_in.into_iter().map(|ways| if ways > 1 { numbers.next() } else { None }).collect()
}

impl Compiler {
    fn node(&mut self, node: &Node, direction: Direction) {
        if self.is_full() {
            return;
        }
        self.room = self.room.map(|room| room - 1);
        match node {
            Node::Character(set) => self.push(Instruction::Character(set.clone(), direction)),
            Node::Sequence(items) if direction == Direction::Forward => {
                items.iter().for_each(|item| self.node(item, direction));
            }
            Node::Sequence(items) => items.iter().rev().for_each(|item| self.node(item, direction)),
            Node::Choice(alternatives) => self.choice(alternatives, direction),
            Node::Capture { group, body } => {
                let (start, end) = (2 * group, 2 * group + 1);
                let (near, far) = if direction == Direction::Forward { (start, end) } else { (end, start) };
                self.push(Instruction::Save(near));
                self.node(body, direction);
                self.push(Instruction::Save(far));
            }
            Node::Repeat(repeat) if self.room.is_none() => self.counted(repeat, direction),
            Node::Repeat(repeat) => self.written_out(repeat, direction),
            Node::Assertion(assertion) => self.push(Instruction::Assert(*assertion)),
            Node::Lookaround { behind, negated, body } => {
                let opening = self.reserve();
                self.node(body, if *behind { Direction::Backward } else { Direction::Forward });
                self.push(Instruction::Accept);
                self.instructions[opening] = Instruction::Lookaround { negated: *negated, after: self.here() };
            }
            Node::BackReference(reference) => self.push(Instruction::BackReference(reference.clone(), direction)),
        }
    }

    fn choice(&mut self, alternatives: &[Node], direction: Direction) {
        let Some((last, others)) = alternatives.split_last() else { return };
        let mut jumps = Vec::new();
        for alternative in others {
            let fork = self.reserve();
            self.node(alternative, direction);
            jumps.push(self.reserve());
            self.instructions[fork] = Instruction::Fork { first: fork + 1, second: self.here() };
        }
        self.node(last, direction);
        for jump in jumps {
            self.instructions[jump] = Instruction::Jump(self.here());
        }
    }

    fn written_out(&mut self, repeat: &Repeat, direction: Direction) {
        let mut rounds = 0;
        while rounds < repeat.least && !self.is_full() {
            self.round(repeat, direction);
            rounds += 1;
        }
        let mut forks = Vec::new();
        match (repeat.most, &*repeat.body) {
            (None, Node::Character(set)) if repeat.greedy => self.push(Instruction::Run(set.clone(), direction)),
            (None, _) => {
                let fork = self.optional_round(repeat, direction);
                self.push(Instruction::Jump(fork));
                forks.push(fork);
            }
            (Some(most), _) => {
                while rounds < most && !self.is_full() {
                    forks.push(self.optional_round(repeat, direction));
                    rounds += 1;
                }
            }
        }
        for fork in forks {
            let (round, exit) = (fork + 1, self.here());
            let (first, second) = if repeat.greedy { (round, exit) } else { (exit, round) };
            self.instructions[fork] = Instruction::Fork { first, second };
        }
    }

    /// Returns the place that is kept for its fork.
    fn optional_round(&mut self, repeat: &Repeat, direction: Direction) -> Address {
        let fork = self.reserve();
        if !self.is_full() && repeat.body.can_be_empty() {
            self.push(Instruction::BeginRound);
            self.round(repeat, direction);
            self.push(Instruction::EndRound);
        } else {
            self.round(repeat, direction);
        }
        fork
    }

    fn counted(&mut self, repeat: &Repeat, direction: Direction) {
        let register = self.register_count;
        self.register_count += 1;
        self.push(Instruction::Clear(register..register + 1));
        let top = self.reserve();
        self.round(repeat, direction);
        self.push(Instruction::EndCountedRound { register, least: repeat.least });
        self.push(Instruction::Jump(top));
        let Repeat { least, most, greedy, .. } = *repeat;
        self.instructions[top] = Instruction::Count(Counter { register, least, most, greedy, exit: self.here() });
    }

    fn round(&mut self, repeat: &Repeat, direction: Direction) {
        if !repeat.groups.is_empty() {
            self.push(Instruction::Clear(2 * repeat.groups.start..2 * repeat.groups.end));
        }
        self.node(&repeat.body, direction);
    }

    fn is_full(&self) -> bool {
        self.room == Some(0)
    }

    fn here(&self) -> Address {
        self.instructions.len()
    }

    fn push(&mut self, instruction: Instruction) {
        self.instructions.push(instruction);
    }

    /// Keeps a place for an instruction whose target is not known yet.
    fn reserve(&mut self) -> Address {
        self.push(Instruction::Accept);
        self.here() - 1
    }
}
