//! The rules by which one agent may start another.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::env::Env;
use crate::error::{Error, Kind, Result};

const DEFAULT_MAX_DEPTH: u32 = 1;

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Delegation {
    /// The caller's own environment, which says where it stands.
    caller: Env,
    task_id: String,
    max_depth: Option<u32>,
    /// The task's state in the caller's registry.
    state: Option<String>,
}

#[derive(Serialize, TS)]
pub struct Commission {
    env: Env,
    depth: u32,
    chain: Vec<String>,
    statement: String,
}

impl Delegation {
    pub fn approve(self) -> Result<Commission> {
        let Self { caller, task_id, max_depth, state } = self;
        let refuse = |code, reason: String| {
            Err(Error::new(Kind::Other, format!("cannot delegate {task_id:?}: {reason}")).with_code(code))
        };
        let number = |name: &str| {
            let given = caller.get(name).map(|text| text.trim()).filter(|text| !text.is_empty());
            let unreadable = |text| Error::new(Kind::Range, format!("{name} must be a whole number, not {text:?}"));
            given.map(|text| text.parse::<u32>().map_err(|_| unreadable(text))).transpose()
        };
        let depth = number("AGENT_DEPTH")?.unwrap_or(0);
        // A caller can lower the limit that it was given, but not raise it.
        let max_depth =
            [number("AGENT_MAX_DEPTH")?, max_depth].into_iter().flatten().min().unwrap_or(DEFAULT_MAX_DEPTH);
        let mut chain: Vec<String> = caller
            .get("AGENT_CALL_CHAIN")
            .iter()
            .flat_map(|chain| chain.split(','))
            .filter(|id| !id.is_empty())
            .map(String::from)
            .collect();

        if task_id.is_empty() || task_id.contains(',') {
            return Err(Error::new(Kind::Type, "taskId must not be empty or contain a comma"));
        }
        if caller.get("AGENT_ROLE").is_some_and(|role| role.trim().eq_ignore_ascii_case("worker")) {
            return refuse(
                "ERR_DELEGATE_WORKER",
                "the caller is a worker (AGENT_ROLE), and workers may not delegate".into(),
            );
        }
        if depth >= max_depth {
            return refuse(
                "ERR_DELEGATE_DEPTH",
                format!("the depth is used up (AGENT_DEPTH is {depth}, and the maximum is {max_depth})"),
            );
        }
        if let Some(state) =
            state.filter(|state| state != "failed").or_else(|| chain.contains(&task_id).then(|| "running".into()))
        {
            return refuse("ERR_DELEGATE_DUPLICATE", format!("the task is already {state}"));
        }

        let depth = depth + 1;
        chain.push(task_id.clone());
        let (role, statement) = match max_depth - depth {
            0 => (
                "worker",
                format!(
                    "You are a worker on the task {task_id:?}. Do it yourself: you may not delegate it or start other agents."
                ),
            ),
            left => (
                "coordinator",
                format!(
                    "You coordinate the task {task_id:?}. You may delegate parts of it, at most {left} more level(s) deep."
                ),
            ),
        };
        let env = [
            ("AGENT_DEPTH", depth.to_string()),
            ("AGENT_MAX_DEPTH", max_depth.to_string()),
            ("AGENT_ROLE", role.into()),
            ("AGENT_TASK_ID", task_id),
            ("AGENT_CALL_CHAIN", chain.join(",")),
            ("AGENT_STATEMENT", statement.clone()),
        ];
        Ok(Commission { env: env.map(|(name, value)| (name.into(), value)).into(), depth, chain, statement })
    }
}
