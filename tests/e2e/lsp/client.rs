//! A client that talks to `exl lsp` as an editor does. A panic in the server fails the test, even if it is caught.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use lsp_types::Url;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    pub server: Child,
    pub capabilities: Value,
    /// The latest for each URI.
    pub published: BTreeMap<String, Value>,
    /// The other notifications and the requests from the server.
    pub heard: Vec<Value>,
    root: PathBuf,
    messages: Receiver<Value>,
    errors: tempfile::NamedTempFile,
    answers: BTreeMap<u64, Value>,
    last_id: u64,
    documents: BTreeMap<String, (i32, String)>,
}

impl Editor {
    pub fn new(project: &Sandbox) -> Editor {
        Editor::with(project, json!({}))
    }

    /// These are added to the parameters of `initialize`.
    pub fn with(project: &Sandbox, more: Value) -> Editor {
        let errors = tempfile::NamedTempFile::new().unwrap();
        let mut command = project.command(&["lsp"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors.reopen().unwrap());
        let mut server = command.spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || std::iter::from_fn(|| read_message(&mut output)).try_for_each(|one| sender.send(one)));

        let (capabilities, published, heard, answers, last_id, documents) = Default::default();
        let root = project.root().to_owned();
        let mut editor =
            Editor { server, capabilities, published, heard, root, messages, errors, answers, last_id, documents };
        let defaults = json!({
            "capabilities": {"window": {"workDoneProgress": true}},
            "workspaceFolders": [folder(project.root())],
        });
        editor.capabilities = editor.request("initialize", merged(defaults, more))["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') { name.to_owned() } else { Url::from_file_path(self.root.join(name)).unwrap().into() }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    #[track_caller]
    pub fn answer(&mut self, id: u64) -> Result<Value, Value> {
        self.until(|editor| editor.answers.contains_key(&id));
        let mut answer = self.answers.remove(&id).unwrap();
        if answer["error"].is_null() { Ok(answer["result"].take()) } else { Err(answer["error"].take()) }
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.answer(id).unwrap()
    }

    /// The parameters of a request at the `$` of `marked`, which is a part of the open file's text.
    #[track_caller]
    pub fn place(&self, name: &str, marked: &str) -> Value {
        let text = self.text(name);
        let offset = text.find(&marked.replace('$', "")).unwrap() + marked.find('$').unwrap_or(0);
        json!({"textDocument": {"uri": self.uri(name)}, "position": position(text, offset)})
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, name: &str, marked: &str, more: Value) -> Value {
        let method = if method.contains('/') { method.to_owned() } else { format!("textDocument/{method}") };
        self.request(&method, merged(self.place(name, marked), more))
    }

    pub fn text(&self, name: &str) -> &str {
        &self.documents[name].1
    }

    pub fn open(&mut self, name: &str) {
        self.open_text(name, name.rsplit('.').next().unwrap(), &std::fs::read_to_string(self.root.join(name)).unwrap());
    }

    pub fn open_text(&mut self, name: &str, language: &str, text: &str) {
        self.documents.insert(name.to_owned(), (1, text.to_owned()));
        let item = json!({"uri": self.uri(name), "languageId": language, "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    pub fn close(&mut self, name: &str) {
        self.documents.remove(name);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    pub fn edit(&mut self, name: &str, bytes: std::ops::Range<usize>, new: &str) {
        let uri = self.uri(name);
        let (version, text) = self.documents.get_mut(name).unwrap();
        let change = json!({"range": range(text, bytes.clone()), "text": new});
        text.replace_range(bytes, new);
        *version += 1;
        let params = json!({"textDocument": {"uri": uri, "version": *version}, "contentChanges": [change]});
        self.notify("textDocument/didChange", params);
    }

    #[track_caller]
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start = self.text(name).find(old).unwrap();
        self.edit(name, start..start + old.len(), new);
    }

    /// Those of the file's current version. A closed file without any need not have been spoken of.
    pub fn diagnostics(&self, name: &str) -> Option<&[Value]> {
        let version = json!(self.documents.get(name).map(|(version, _)| version));
        let Some(latest) = self.published.get(&self.uri(name)) else { return version.is_null().then_some(&[]) };
        (version.is_null() || latest["version"] == version).then(|| &latest["diagnostics"].as_array().unwrap()[..])
    }

    /// Waits until the file's diagnostics have these codes.
    #[track_caller]
    pub fn expect(&mut self, name: &str, codes: &[&str]) -> Vec<Value> {
        let has_codes = |found: &[Value]| found.iter().map(|one| &one["code"]).eq(codes);
        self.until(|editor| editor.diagnostics(name).is_some_and(has_codes));
        self.diagnostics(name).unwrap().to_vec()
    }

    /// Waits until every project is checked, with its samples.
    #[track_caller]
    pub fn await_loading(&mut self) {
        self.until(|editor| editor.heard.iter().any(|message| message["params"]["value"]["kind"] == "end"));
    }

    #[track_caller]
    pub fn await_request(&mut self, method: &str) {
        self.until(|editor| editor.heard.iter().any(|message| message["method"] == method));
        self.heard.retain(|message| message["method"] != method);
    }

    #[track_caller]
    pub fn until(&mut self, is_done: impl Fn(&Editor) -> bool) {
        while !is_done(self) {
            let Ok(mut message) = self.messages.recv_timeout(PATIENCE) else {
                panic!("waited in vain; the diagnostics are {:#}", json!(self.published));
            };
            if message["method"] == "textDocument/publishDiagnostics" {
                self.published.insert(message["params"]["uri"].as_str().unwrap().to_owned(), message["params"].take());
            } else if message["method"].is_null() {
                self.answers.insert(message["id"].as_u64().unwrap(), message);
            } else {
                if !message["id"].is_null() {
                    self.send(json!({"id": message["id"], "result": null}));
                }
                self.heard.push(message);
            }
        }
    }

    fn send(&mut self, message: Value) {
        let body = merged(json!({"jsonrpc": "2.0"}), message).to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(framed.as_bytes()).unwrap();
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
        let errors = std::fs::read_to_string(self.errors.path()).unwrap();
        if thread::panicking() || !errors.is_empty() {
            eprintln!("{errors}\nThe open texts: {:#?}", self.documents);
        }
        assert!(thread::panicking() || errors.is_empty(), "the server wrote to standard error");
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<_> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = vec![0; headers.iter().find_map(|line| line.strip_prefix("Content-Length: "))?.parse().ok()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

pub fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    object
}

pub fn folder(path: &Path) -> Value {
    json!({"uri": Url::from_file_path(path).unwrap(), "name": "folder"})
}

/// In UTF-16.
pub fn position(text: &str, offset: usize) -> Value {
    let before = text[..offset].replace("\r\n", "\n").replace('\r', "\n");
    let line = before.rsplit('\n').next().unwrap();
    json!({"line": before.matches('\n').count(), "character": line.encode_utf16().count()})
}

pub fn range(text: &str, bytes: std::ops::Range<usize>) -> Value {
    json!({"start": position(text, bytes.start), "end": position(text, bytes.end)})
}

/// The text after a list of the protocol's edits, which must not overlap.
#[track_caller]
pub fn applied(text: &str, edits: &Value) -> String {
    let offset = |at: &Value| (0..=text.len()).find(|n| text.is_char_boundary(*n) && position(text, *n) == *at);
    let bytes = |edit: &Value| offset(&edit["range"]["start"]).unwrap()..offset(&edit["range"]["end"]).unwrap();
    let mut edits: Vec<_> = edits.as_array().unwrap().iter().map(|edit| (bytes(edit), &edit["newText"])).collect();
    edits.sort_by_key(|(bytes, _)| bytes.start);
    let (mut result, mut done) = (String::new(), 0);
    for (bytes, new) in edits {
        result.extend([&text[done..bytes.start], new.as_str().unwrap()]);
        done = bytes.end;
    }
    result + &text[done..]
}
