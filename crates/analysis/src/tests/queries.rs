//! A keystroke costs what it affects: these count the queries that salsa runs or revalidates after one.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use exl_model::diagnostic::Span;

use crate::state::State;
use crate::{Analysis, FileId};

/// Parsing, checking and summarizing.
const PER_STATEMENT: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Work {
    executed: usize,
    revalidated: usize,
}

struct Editor {
    analysis: Analysis,
    main: FileId,
    work: Arc<Mutex<Work>>,
}

impl Editor {
    fn open(fixture: &str) -> Editor {
        let work = Arc::new(Mutex::new(Work::default()));
        let counts = work.clone();
        let count = move |event: salsa::Event| match event.kind {
            salsa::EventKind::WillExecute { .. } => counts.lock().unwrap().executed += 1,
            salsa::EventKind::DidValidateMemoizedValue { .. } => counts.lock().unwrap().revalidated += 1,
            _ => {}
        };
        let mut analysis = Analysis { state: RefCell::new(State::new(Some(Box::new(count)))) };
        let main = analysis.load_fixture(fixture);
        Editor { analysis, main, work }
    }

    /// The work since the last call, up to new diagnostics for every file that needs them.
    fn publish(&mut self) -> Work {
        while let Some(file) = self.analysis.next_touched() {
            self.analysis.diagnostics(file, usize::MAX);
        }
        std::mem::take(&mut self.work.lock().unwrap())
    }

    fn replace(&mut self, old: &str, new: &str) -> Work {
        self.publish();
        let start = self.analysis.text(self.main).to_string().find(old).unwrap();
        self.analysis.edit(self.main, Span::new(start, start + old.len()), new);
        self.publish()
    }
}

const SOURCE: &str = "cube S0(month: month, geo: text) -> v from \"s.csv\"\n";

fn chain(length: usize) -> String {
    SOURCE.to_owned() + &(1..=length).map(|step| format!("S{step} := S{} * 2\n", step - 1)).collect::<String>()
}

fn fan(users: usize) -> String {
    format!("{SOURCE}HUB := S0 * 2\n")
        + &(0..users).map(|user| format!("U{user} := HUB + {user}\n")).collect::<String>()
}

#[test]
fn loading_parses_nothing() {
    let editor = Editor::open(&chain(100));
    assert_eq!(*editor.work.lock().unwrap(), Work::default());
}

#[test]
fn an_edit_that_keeps_the_dimensions_checks_one_statement() {
    let one = Work { executed: PER_STATEMENT, revalidated: 0 };
    let mut editor = Editor::open(&chain(500));
    assert_eq!(editor.replace("S0 * 2", "S0 * 3"), one);
    assert_eq!(editor.replace("S250 * 2", "S250 * 3"), one);
    assert_eq!(editor.replace("S499 * 2", "S499 + S1"), Work { revalidated: PER_STATEMENT, ..one });
    assert_eq!(Editor::open(&fan(500)).replace("S0 * 2", "abs(S0)"), one);
}

#[test]
fn moving_statements_checks_none_of_them() {
    let work = Editor::open(&chain(500)).replace("S1 :=", "\n\n// A note.\nS1 :=");
    assert_eq!(work, Work { executed: PER_STATEMENT, revalidated: 0 });
}

#[test]
fn typing_a_new_statement_costs_the_same_in_a_long_file() {
    let typing = |length| {
        let mut editor = Editor::open(&chain(length).replace("S5 :=", "\nS5 :="));
        let statement = "NEW := sum(S3, group by geo)";
        let keystroke = |typed| {
            editor.replace(&format!("{}\nS5 :=", &statement[..typed]), &format!("{}\nS5 :=", &statement[..=typed]))
        };
        (0..statement.len()).map(keystroke).collect::<Vec<_>>()
    };
    let short = typing(10);
    assert!(short.iter().all(|work| work.executed + work.revalidated <= 2 * PER_STATEMENT), "{short:?}");
    assert_eq!(typing(500), short);
}

#[test]
fn new_dimensions_reach_each_user_once_and_parse_none() {
    let work = Editor::open(&fan(100)).replace("S0 * 2", "sum(S0, group by geo)");
    assert_eq!(work, Work { executed: PER_STATEMENT + 100 * (PER_STATEMENT - 1), revalidated: 100 });
}

#[test]
fn a_change_stops_where_the_dimensions_are_the_same_again() {
    let users: String = (0..100).map(|user| format!("U{user} := TOTAL + {user}\n")).collect();
    let mut editor = Editor::open(&format!("{SOURCE}A := S0 * 2\nTOTAL := rank(sum(A))\n{users}"));
    assert_eq!(editor.replace("S0 * 2", "slice(S0, geo = \"IT\")").executed, 2 * PER_STATEMENT - 1);
}

#[test]
fn other_files_are_left_alone() {
    let others: String = (0..50).map(|file| format!("//- f{file}.exl\nF{file} := S1 + {file}\n")).collect();
    let mut editor = Editor::open(&(chain(1) + &others));
    editor.publish();
    let end = editor.analysis.text(editor.main).len_bytes() - 1;
    editor.analysis.edit(editor.main, Span::empty(end), "0");
    assert_eq!(editor.analysis.next_touched(), Some(editor.main));
    assert_eq!(editor.analysis.next_touched(), None);
}

#[test]
fn inputs_are_used_again() {
    let mut editor = Editor::open(&chain(20));
    let inputs_after_typing = |editor: &mut Editor, rounds: std::ops::Range<usize>| {
        for round in rounds {
            let statement = format!("NEW{round} := UNKNOWN{round} + f{round}(S3)\n");
            editor.replace("S5 :=", &format!("{statement}S5 :="));
            editor.replace(&statement, "");
        }
        let state = editor.analysis.state.borrow();
        (state.chunks.items.len(), state.names.items.len())
    };
    assert_eq!(inputs_after_typing(&mut editor, 0..5), inputs_after_typing(&mut editor, 5..200));
}
