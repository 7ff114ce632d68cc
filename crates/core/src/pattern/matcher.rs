//! Runs a program at one offset of a text, trying its choices in JavaScript's order.
//!
//! It backtracks, but a path ends at a junction that has been passed at the same offset, since all that follows has
//! failed already. That holds from one start to the next, so finding every match in a text takes linear time.

use std::ops::Range;

use super::case::Folding;
use super::program::{Address, Counter, Instruction, Program};
use super::reading::{Direction, Text};
use super::set::{CharSet, LINE_ENDS};
use super::tree::{Assertion, BackReference};
use super::visits::Visits;

/// About 200 MB of ways back.
const MAX_TRAIL: usize = 8 * 1024 * 1024;
const UNSET: usize = usize::MAX;

/// It ran out of steps, or of memory.
pub struct Exhausted;

#[derive(Clone, Copy)]
struct Path {
    address: Address,
    offset: usize,
    /// Nothing has been read since an optional round began.
    in_empty_round: bool,
}

/// What to do when a path fails. The fields are narrow, because there may be several of these for each character.
enum WayBack {
    Resume {
        address: u32,
        offset: usize,
        in_empty_round: bool,
    },
    /// The `Run` at `address` has read from `start` to `end`, and can give a character back.
    Shorten {
        address: u32,
        start: usize,
        end: usize,
        in_empty_round: bool,
    },
    Restore {
        register: usize,
        value: usize,
    },
}

pub struct Matcher<'a> {
    program: &'a Program,
    text: Text<'a>,
    registers: Vec<usize>,
    trail: Vec<WayBack>,
    visits: Visits,
    pub steps_left: i64,
}

impl<'a> Matcher<'a> {
    pub fn new(program: &'a Program, text: Text<'a>, steps: i64) -> Self {
        let visits = Visits::new(program.junction_count);
        Self { program, text, registers: Vec::new(), trail: Vec::new(), visits, steps_left: steps }
    }

    /// The end of the match that starts at `start`, which is never less than in the call before.
    pub fn match_at(&mut self, start: usize) -> Result<Option<usize>, Exhausted> {
        // A failure leaves no trail, and every register as it was.
        if self.registers.is_empty() || !self.trail.is_empty() {
            self.trail.clear();
            self.registers.clear();
            self.registers.resize(self.program.register_count, UNSET);
        }
        self.visits.advance(start);
        let end = self.run(Path { address: 0, offset: start, in_empty_round: false })?;
        if let Some(end) = end {
            // The junctions on the way to a match have not failed.
            self.visits.forget(start..=end);
        }
        Ok(end)
    }

    /// What `group` holds in the last match.
    pub fn group(&self, group: usize) -> Option<Range<usize>> {
        let (start, end) = (self.registers[2 * group], self.registers[2 * group + 1]);
        (start != UNSET && end != UNSET).then_some(start..end)
    }

    /// Follows `path` and its alternatives to an `Accept`, and gives the offset there.
    fn run(&mut self, mut path: Path) -> Result<Option<usize>, Exhausted> {
        let floor = self.trail.len();
        loop {
            self.steps_left -= 1;
            if self.steps_left < 0 || self.trail.len() > MAX_TRAIL {
                return Err(Exhausted);
            }
            let instruction = &self.program.instructions[path.address];
            if matches!(instruction, Instruction::Accept) {
                return Ok(Some(path.offset));
            }
            if !(self.is_first_visit(path) && self.execute(instruction, &mut path)?) {
                match self.go_back(floor) {
                    Some(alternative) => path = alternative,
                    None => return Ok(None),
                }
            }
        }
    }

    #[inline(always)]
    fn is_first_visit(&mut self, path: Path) -> bool {
        match self.program.junctions[path.address] {
            Some(junction) => self.visits.is_first(junction, path.offset, path.in_empty_round),
            None => true,
        }
    }

    /// Moves `path` past `instruction`, and says whether it can go on.
    #[inline(always)]
    fn execute(&mut self, instruction: &Instruction, path: &mut Path) -> Result<bool, Exhausted> {
        let here = *path;
        path.address += 1;
        match instruction {
            Instruction::Character(set, direction) => match self.text.read(path.offset, *direction) {
                Some((character, next)) if set.contains(character) => path.read_to(next),
                _ => return Ok(false),
            },
            Instruction::Run(set, direction) => path.read_to(self.take_run(here, set, *direction)),
            Instruction::Fork { first, second } => {
                self.keep_alternative(Path { address: *second, ..here });
                path.address = *first;
            }
            Instruction::Jump(target) => path.address = *target,
            Instruction::Save(register) => self.set_register(*register, path.offset),
            Instruction::Clear(registers) => {
                self.steps_left -= registers.len() as i64;
                registers.clone().for_each(|register| self.set_register(register, UNSET));
            }
            Instruction::BeginRound => path.in_empty_round = true,
            Instruction::EndRound => return Ok(!path.in_empty_round),
            Instruction::Count(counter) => *path = self.count(counter, here),
            Instruction::EndCountedRound { register, least } => {
                let rounds = self.rounds(*register);
                self.set_register(*register, rounds + 1);
                return Ok(rounds < *least as usize || !path.in_empty_round);
            }
            Instruction::Assert(assertion) => return Ok(self.holds(*assertion, path.offset)),
            Instruction::Lookaround { negated, after } => {
                let matched = self.look_around(*path)?;
                path.address = *after;
                return Ok(matched != *negated);
            }
            Instruction::BackReference(reference, direction) => {
                match self.read_again(reference, here.offset, *direction) {
                    Some(next) => path.read_to(next),
                    None => return Ok(false),
                }
            }
            Instruction::Accept => {}
        }
        Ok(true)
    }

    /// The latest alternative above `floor` that has not been tried.
    #[inline(always)]
    fn go_back(&mut self, floor: usize) -> Option<Path> {
        while self.trail.len() > floor {
            self.steps_left -= 1;
            match self.trail.pop()? {
                WayBack::Resume { address, offset, in_empty_round } => {
                    return Some(Path { address: address as Address, offset, in_empty_round });
                }
                WayBack::Shorten { address, start, end, in_empty_round } => {
                    let towards_start = if start < end { Direction::Backward } else { Direction::Forward };
                    let (_, end) = self.text.read(end, towards_start)?;
                    if end != start {
                        self.trail.push(WayBack::Shorten { address, start, end, in_empty_round });
                    }
                    let in_empty_round = in_empty_round && end == start;
                    return Some(Path { address: address as Address + 1, offset: end, in_empty_round });
                }
                WayBack::Restore { register, value } => self.registers[register] = value,
            }
        }
        None
    }

    /// Gives the offset at which the run ends.
    fn take_run(&mut self, from: Path, set: &CharSet, direction: Direction) -> usize {
        let mut end = from.offset;
        while let Some((character, next)) = self.text.read(end, direction)
            && set.contains(character)
            && self.is_first_visit(Path { offset: next, in_empty_round: false, ..from })
        {
            self.steps_left -= 1;
            end = next;
        }
        if end != from.offset {
            let Path { address, offset: start, in_empty_round } = from;
            self.trail.push(WayBack::Shorten { address: address as u32, start, end, in_empty_round });
        }
        end
    }

    fn count(&mut self, counter: &Counter, here: Path) -> Path {
        let rounds = self.rounds(counter.register);
        let exit = Path { address: counter.exit, ..here };
        if rounds < counter.least as usize {
            return Path { address: here.address + 1, ..here };
        }
        if counter.most.is_some_and(|most| rounds == most as usize) {
            return exit;
        }
        let round = Path { address: here.address + 1, in_empty_round: true, ..here };
        let (first, second) = if counter.greedy { (round, exit) } else { (exit, round) };
        self.keep_alternative(second);
        first
    }

    fn rounds(&self, register: usize) -> usize {
        if self.registers[register] == UNSET { 0 } else { self.registers[register] }
    }

    /// Whether the body matches. Its groups are kept, but it is never tried another way.
    fn look_around(&mut self, body: Path) -> Result<bool, Exhausted> {
        let floor = self.trail.len();
        let matched = self.run(body)?.is_some();
        let mut kept = floor;
        self.steps_left -= (self.trail.len() - floor) as i64;
        for index in floor..self.trail.len() {
            if matches!(self.trail[index], WayBack::Restore { .. }) {
                self.trail.swap(kept, index);
                kept += 1;
            }
        }
        self.trail.truncate(kept);
        Ok(matched)
    }

    /// Reads the text of a group at `offset`, and gives the offset beyond it. One that has not matched is empty.
    fn read_again(&mut self, reference: &BackReference, mut offset: usize, direction: Direction) -> Option<usize> {
        self.steps_left -= reference.groups.len() as i64;
        let Some(group) = reference.groups.iter().find_map(|&group| self.group(group)) else { return Some(offset) };
        let (mut inside, end) =
            if direction == Direction::Forward { (group.start, group.end) } else { (group.end, group.start) };
        while inside != end {
            self.steps_left -= 1;
            let (wanted, next_inside) = self.text.read(inside, direction)?;
            let (found, next) = self.text.read(offset, direction)?;
            if wanted != found && reference.folding.representative(wanted) != reference.folding.representative(found) {
                return None;
            }
            (inside, offset) = (next_inside, next);
        }
        Some(offset)
    }

    fn holds(&self, assertion: Assertion, offset: usize) -> bool {
        let neighbour = |direction| self.text.read(offset, direction).map(|(character, _)| character);
        let is_line_edge = |direction| neighbour(direction).is_none_or(|character| LINE_ENDS.contains(&character));
        match assertion {
            Assertion::TextStart => offset == 0,
            Assertion::TextEnd => offset == self.text.text.len(),
            Assertion::LineStart => is_line_edge(Direction::Backward),
            Assertion::LineEnd => is_line_edge(Direction::Forward),
            Assertion::WordBoundary { negated, folding } => {
                let has_word = |direction| neighbour(direction).is_some_and(|it| is_word_character(it, folding));
                (has_word(Direction::Backward) != has_word(Direction::Forward)) != negated
            }
        }
    }

    #[inline(always)]
    fn keep_alternative(&mut self, Path { address, offset, in_empty_round }: Path) {
        self.trail.push(WayBack::Resume { address: address as u32, offset, in_empty_round });
    }

    #[inline(always)]
    fn set_register(&mut self, register: usize, value: usize) {
        let old = std::mem::replace(&mut self.registers[register], value);
        if old != value {
            self.trail.push(WayBack::Restore { register, value: old });
        }
    }
}

impl Path {
    #[inline(always)]
    fn read_to(&mut self, offset: usize) {
        self.in_empty_round &= offset == self.offset;
        self.offset = offset;
    }
}

fn is_word_character(character: char, folding: Folding) -> bool {
    let character = if folding == Folding::Unicode { folding.representative(character) } else { character };
    character.is_ascii_alphanumeric() || character == '_'
}
