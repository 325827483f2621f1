//! Random edits, with every request at random places. Nothing may panic, every answer must fit the text, and the
//! diagnostics must be those of a fresh start. `EXL_SEEDS=100..200` tries other sessions.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use super::client::{Editor, applied, merged, position, range};
use super::project;

const EDITS: usize = 40;

const TEXTS: [(&str, &str); 6] = [
    ("tour.atlas", include_str!("tour.atlas")),
    ("main.exl", super::MAIN),
    ("sources.exl", super::SOURCES),
    ("orders.wrangle", super::ORDERS),
    ("tour.exl", include_str!("tour.exl")),
    ("tour.wrangle", include_str!("tour.wrangle")),
];

const PIECES: [&str; 40] = [
    "\n",
    "\r\n",
    "\r\n\r\n",
    " ",
    "\t",
    "(",
    ")",
    ",",
    "\"",
    "`",
    "'",
    "/*",
    "*/",
    "//",
    "///",
    ":=",
    ":",
    "<<",
    "->",
    ".",
    "-",
    "*",
    "=",
    "\\",
    "[",
    "{",
    "$",
    "😀",
    "è",
    "e\u{301}",
    "İ",
    "\u{2028}",
    "\u{a0}",
    "\u{feff}",
    "1e999",
    "0",
    "t\"",
    "group by ",
    "POP",
    "\nTOTAL := ",
];

const AT_A_PLACE: [&str; 12] = [
    "textDocument/hover",
    "textDocument/completion",
    "textDocument/signatureHelp",
    "textDocument/definition",
    "textDocument/references",
    "textDocument/documentHighlight",
    "textDocument/prepareCallHierarchy",
    "textDocument/selectionRange",
    "textDocument/prepareRename",
    "textDocument/rename",
    "textDocument/codeAction",
    "exl/compiled",
];

const OF_A_FILE: [&str; 10] = [
    "textDocument/documentSymbol",
    "textDocument/foldingRange",
    "textDocument/semanticTokens/full",
    "textDocument/semanticTokens/range",
    "textDocument/inlayHint",
    "textDocument/codeLens",
    "textDocument/formatting",
    "workspace/symbol",
    "exl/inlineSql",
    "exl/lineage",
];

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    /// Like an editor's, its ends are neither in a character nor in a line break.
    fn bytes(&mut self, text: &str, longest: usize) -> std::ops::Range<usize> {
        let fit = |offset: usize| {
            let offset = text.floor_char_boundary(offset);
            offset - usize::from(text[..offset].ends_with('\r'))
        };
        let start = self.below(text.len() + 1);
        fit(start)..fit(start + self.below(longest + 1))
    }
}

#[test]
fn random_sessions_end_as_a_fresh_start_does() {
    let seeds = std::env::var("EXL_SEEDS").unwrap_or_else(|_| "0..6".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        println!("seed {seed}");
        session(&mut Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4))));
    }
}

#[test]
fn the_sessions_start_from_sound_texts() {
    let project = project();
    TEXTS.iter().for_each(|(name, text)| project.write(name, text));
    project.succeeds(&["check"]);
}

fn session(dice: &mut Dice) {
    let project = project();
    let mut editor = Editor::new(&project);
    let line_end = *dice.pick(&["\n", "\r\n"]);
    for (name, text) in TEXTS {
        project.write(name, text.replace('\n', line_end));
        editor.open(name);
    }
    for _ in 0..EDITS {
        let (name, original) = *dice.pick(&TEXTS);
        let before = editor.text(name).to_owned();
        let longest = *dice.pick(&[0, 0, 1, 8, 60]);
        let bytes = dice.bytes(&before, longest);
        let new = match dice.below(4) {
            0 => "",
            1 => &original[dice.bytes(original, 80)],
            _ => *dice.pick(&PIECES),
        };
        editor.edit(name, bytes.clone(), new);
        let cursor = bytes.start + new.len();
        ask(&mut editor, dice, name, cursor..cursor, &AT_A_PLACE);
        let selection = dice.bytes(editor.text(name), 30);
        ask(&mut editor, dice, name, selection, &[&AT_A_PLACE[..], &OF_A_FILE].concat());
        // Most edits are undone, or the texts would soon be too broken to reach the later stages.
        if dice.below(4) > 0 {
            editor.edit(name, bytes.start..cursor, &before[bytes]);
        }
    }

    let saved = super::project();
    TEXTS.iter().for_each(|(name, _)| saved.write(name, format!("\u{feff}{}", editor.text(name))));
    let mut fresh = Editor::new(&saved);
    fresh.await_loading();
    let shown = |editor: &Editor| {
        let all = json!(TEXTS.map(|(name, _)| editor.diagnostics(name)));
        let folder = editor.uri("main.exl");
        all.to_string().replace(folder.split('/').nth_back(1).unwrap(), "")
    };
    println!("a fresh start shows {}", shown(&fresh));
    editor.until(|editor| shown(editor) == shown(&fresh));
}

fn ask(editor: &mut Editor, dice: &mut Dice, name: &str, bytes: std::ops::Range<usize>, methods: &[&str]) {
    let text = editor.text(name).to_owned();
    let targets = editor.request("exl/targets", json!({}));
    let params = json!({
        "textDocument": {"uri": editor.uri(name)},
        "position": position(&text, bytes.start),
        "positions": [position(&text, bytes.end)],
        "range": range(&text, bytes),
        "newName": dice.pick(&["NEW", "città", "two words", "region", "TOTAL", "", "`"]),
        "query": dice.pick(&["", "to", "İ"]),
        "options": {"tabSize": 2, "insertSpaces": true},
        "target": dice.pick(targets.as_array().unwrap())["name"],
    });
    let begin = |method: &&str| {
        let context = match *method {
            "textDocument/references" => json!({"includeDeclaration": true}),
            "textDocument/codeAction" => json!({"diagnostics": []}),
            _ => Value::Null,
        };
        editor.begin(method, merged(params.clone(), json!({"context": context})))
    };
    let ids: Vec<u64> = methods.iter().map(begin).collect();
    for (method, id) in methods.iter().zip(ids) {
        match editor.answer(id) {
            Ok(answer) => check(editor, name, method, &answer),
            Err(error) => assert!(method.ends_with("ename") && error["code"] == -32803, "{method} {params}: {error}"),
        }
    }
}

/// What the protocol demands of an answer, and editors refuse it without.
fn check(editor: &mut Editor, name: &str, method: &str, answer: &Value) {
    let list = answer.as_array().map_or(&[][..], Vec::as_slice);
    match method.trim_start_matches("textDocument/") {
        _ if answer.is_null() => {}
        "formatting" => _ = applied(editor.text(name), answer),
        "rename" => check_edit(editor, answer),
        "codeAction" => list.iter().for_each(|action| check_edit(editor, &action["edit"])),
        "documentSymbol" => list.iter().for_each(check_symbol),
        "completion" => {
            for replaced in answer["items"].as_array().unwrap().iter().map(|item| &item["textEdit"]["range"]) {
                assert_eq!(replaced["start"]["line"], replaced["end"]["line"], "{answer}");
            }
        }
        "selectionRange" => {
            let chain: Vec<_> = std::iter::successors(list.first(), |inner| inner.get("parent")).collect();
            assert!(chain.windows(2).all(|pair| covers(&pair[1]["range"], &pair[0]["range"])), "{answer}");
        }
        "prepareCallHierarchy" => {
            check_symbol(&list[0]);
            for direction in ["callHierarchy/incomingCalls", "callHierarchy/outgoingCalls"] {
                editor.request(direction, json!({"item": list[0]}));
            }
        }
        _ => {}
    }
}

fn check_edit(editor: &Editor, edit: &Value) {
    for (name, _) in TEXTS {
        if let Some(edits) = edit["changes"].get(editor.uri(name)) {
            applied(editor.text(name), edits);
        }
    }
}

fn check_symbol(symbol: &Value) {
    assert!(covers(&symbol["range"], &symbol["selectionRange"]), "{symbol}");
    symbol["children"].as_array().into_iter().flatten().for_each(check_symbol);
}

fn covers(outer: &Value, inner: &Value) -> bool {
    let place = |range: &Value, end: &str| (range[end]["line"].as_u64(), range[end]["character"].as_u64());
    place(outer, "start") <= place(inner, "start") && place(inner, "end") <= place(outer, "end")
}
