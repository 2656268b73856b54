//! Why a recursion overflowed, or why it has not ended.

use super::Run;
use super::frames::{Spot, Stack};
use crate::figures::{count, counted};
use crate::replay::may_change_state;
use crate::text;
use toyc_bytecode::{CallSite, Span};
use toyc_compiler::TcoMode;

#[derive(Default)]
pub struct Diagnosis {
    /// The call whose frames pile up.
    pub culprit: Option<Span>,
    pub notes: Vec<String>,
    pub hint: Option<String>,
}

const LONGEST_CALL: usize = 40;

pub fn of_overflow(stack: &Stack, run: Run) -> Diagnosis {
    let call_at = |spot: &Spot| -> Option<&CallSite> {
        let function = &run.compiled.program.functions[spot.site.function];
        function.call_at(spot.site.pc)
    };
    // The top level comes last, and is no frame.
    let spots = stack.spots.split_last().map_or(&[][..], |(_, frames)| frames);
    let (kept, waiting): (Vec<_>, Vec<_>) = spots
        .iter()
        .filter_map(|spot| Some((call_at(spot)?, spot.frames)))
        .partition(|(call, _)| call.blocker.is_none());
    let total = |calls: &[(&CallSite, usize)]| calls.iter().map(|it| it.1).sum::<usize>();
    let busiest = waiting.iter().rev().max_by_key(|(_, frames)| *frames);
    let (kept, waiting) = (total(&kept), total(&waiting));

    let mut diagnosis = match busiest {
        // A few frames that wait beneath a long chain of tail calls are not the cause.
        Some(&(call, frames)) if kept == 0 || (frames > 1 && waiting * 20 > kept) => {
            waiting_work(call, frames, kept, run)
        }
        _ if kept > 0 => kept_tail_calls(kept, waiting, run.mode),
        _ => Diagnosis { hint: Some("Raise --max-depth.".to_owned()), ..Diagnosis::default() },
    };
    if let Some((call, period)) = repeated_call(stack) {
        let how = match period {
            1 => "calls itself".to_owned(),
            _ => format!("comes round every {} calls", count(period as u64)),
        };
        let call = text::clip(call, LONGEST_CALL);
        diagnosis.notes.insert(0, format!("`{call}` {how} with the same arguments."));
        if !may_change_state(&run.compiled.program, stack.spots[0].site.function) {
            let hint = "Nothing changes from one round to the next, so the pass would not help. \
                        Each call has to bring an argument closer to a base case.";
            diagnosis.hint = Some(hint.to_owned());
        }
    }
    diagnosis
}

fn kept_tail_calls(kept: usize, waiting: usize, mode: TcoMode) -> Diagnosis {
    let (keeper, remedy) = match mode {
        TcoMode::Off | TcoMode::All => ("--no-tco keeps every frame", "Turn the pass on"),
        TcoMode::SelfCalls => {
            ("--tco=self reuses a frame only when a function calls itself by name", "Use --tco=all")
        }
        TcoMode::Marked => (
            "--tco=marked reuses a frame only for `return continue` and `tailrec`",
            "Write `return continue` before the call, or use --tco=all",
        ),
    };
    let kept = counted(kept as u64, "frame");
    let needed = counted(waiting as u64 + 1, "frame");
    Diagnosis {
        culprit: None,
        notes: vec![format!("{kept} made a tail call and had nothing left to do, but {keeper}.")],
        hint: Some(format!("So far this runs in {needed} with the pass. {remedy}.")),
    }
}

fn waiting_work(call: &CallSite, frames: usize, kept: usize, run: Run) -> Diagnosis {
    let written = text::one_line(run.compiled.sources().text(call.span), LONGEST_CALL);
    let reason = run.compiled.compilation.reason(call).unwrap_or_default();
    let others = match kept {
        0 => String::new(),
        _ => format!(" It would free only the {} at tail calls.", counted(kept as u64, "frame")),
    };
    let frames = counted(frames as u64, "frame");
    Diagnosis {
        culprit: Some(call.span),
        notes: vec![format!(
            "`{written}` is not in tail position: {reason}.\n\
             That keeps {frames} waiting, which the pass cannot reuse.{others}"
        )],
        hint: Some(
            "Check that the recursion reaches its base case. If it does, raise --max-depth, or \
             see `toyc rewrite` for a form that needs no stack."
                .to_owned(),
        ),
    }
}

/// The innermost call and its period, if the innermost calls go round and round.
fn repeated_call<'a>(stack: &Stack<'a>) -> Option<(&'a str, usize)> {
    const LONGEST_PERIOD: usize = 1000;
    const TURNS: usize = 3;
    let levels = (0..stack.depth()).rev().take(LONGEST_PERIOD * TURNS);
    let calls: Option<Vec<&str>> = levels.map(|level| stack.history.call(level)).collect();
    let calls = calls.filter(|calls| calls.iter().all(|call| is_whole(call)))?;
    let period = (1..=calls.len() / TURNS)
        .find(|&period| calls[period..].iter().eq(calls.iter().take(calls.len() - period)))?;
    Some((calls[0], period))
}

/// For a run that was interrupted in a chain of tail calls.
pub fn of_interruption(stack: &Stack) -> Diagnosis {
    let innermost = stack.depth().checked_sub(1);
    let chain = innermost.and_then(|it| stack.history.call(it).zip(stack.history.replaced(it)));
    let Some((call, replaced)) = chain else { return Diagnosis::default() };
    let repeats = (is_whole(call) && replaced.includes(call)).then(|| {
        format!("`{}` comes round with the same arguments.", text::clip(call, LONGEST_CALL))
    });
    let hint = "Tail calls reuse their frame, so an endless chain of them never overflows. \
                Are the arguments below moving towards a base case?";
    Diagnosis { culprit: None, notes: Vec::from_iter(repeats), hint: Some(hint.to_owned()) }
}

/// Values that were cut short, and functions, can read alike and still differ.
fn is_whole(call: &str) -> bool {
    !call.contains(['…', '≈', '<'])
}
