//! A small LSP client that notes when each message arrives.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    server: Child,
    input: ChildStdin,
    arrivals: Receiver<(Instant, Vec<u8>)>,
    last_id: u64,
}

impl Client {
    pub fn start(mut command: Command, folder: &Path) -> Result<Client> {
        command.current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = command.spawn()?;
        let input = server.stdin.take().context("no input")?;
        let mut output = BufReader::with_capacity(1 << 16, server.stdout.take().context("no output")?);
        let (sender, arrivals) = mpsc::channel();
        thread::spawn(move || {
            while let Ok(body) = read_message(&mut output)
                && sender.send((Instant::now(), body)).is_ok()
            {}
        });

        let mut client = Client { server, input, arrivals, last_id: 0 };
        let capabilities = json!({
            "textDocument": {"publishDiagnostics": {"versionSupport": true}},
            "workspace": {"codeLens": {"refreshSupport": true}},
        });
        let folders = json!([{"uri": uri(folder)?, "name": "project"}]);
        client.request("initialize", json!({"capabilities": capabilities, "workspaceFolders": folders}))?;
        client.notify("initialized", json!({}))?;
        Ok(client)
    }

    pub fn notify(&mut self, method: &str, params: Value) -> Result<()> {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}))
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<(Duration, Value)> {
        self.last_id += 1;
        let (id, start) = (self.last_id, Instant::now());
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))?;
        let (arrival, mut answer) = self.wait_for(|message| message["id"] == id)?;
        ensure!(answer["error"].is_null(), "{method} failed: {}", answer["error"]);
        Ok((arrival - start, answer["result"].take()))
    }

    /// When the diagnostics of that version arrived, and how many of them are errors.
    pub fn errors(&mut self, uri: &str, version: i32) -> Result<(Instant, usize)> {
        let (arrival, message) = self.wait_for(|message| {
            let params = &message["params"];
            message["method"] == "textDocument/publishDiagnostics"
                && params["uri"] == uri
                && params["version"] == version
        })?;
        let diagnostics = message["params"]["diagnostics"].as_array().context("no diagnostics")?;
        Ok((arrival, diagnostics.iter().filter(|diagnostic| diagnostic["severity"] == 1).count()))
    }

    /// Waits until the server has finished its work in the background, and gives its memory in megabytes.
    pub fn settle(&self) -> Result<f64> {
        let (pid, mut system) = (Pid::from_u32(self.server.id()), System::new());
        let mut worked = None;
        loop {
            let wanted = ProcessRefreshKind::nothing().with_cpu().with_memory();
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
            let process = system.process(pid).context("the server has ended")?;
            if worked.replace(process.accumulated_cpu_time()) == worked {
                return Ok(process.memory() as f64 / 1e6);
            }
            thread::sleep(Duration::from_millis(300));
        }
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Result<(Instant, Value)> {
        loop {
            let (arrival, body) = self.arrivals.recv_timeout(PATIENCE).context("the server does not answer")?;
            let message: Value = serde_json::from_slice(&body)?;
            if message["method"].is_string() && !message["id"].is_null() {
                let defaults = message["params"]["items"].as_array().map(|items| vec![Value::Null; items.len()]);
                self.send(json!({"jsonrpc": "2.0", "id": message["id"], "result": defaults}))?;
            } else if is_wanted(&message) {
                return Ok((arrival, message));
            }
        }
    }

    fn send(&mut self, message: Value) -> Result<()> {
        let body = message.to_string();
        Ok(self.input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

pub fn uri(path: &Path) -> Result<String> {
    url::Url::from_file_path(path).map(String::from).map_err(|()| anyhow!("{} is not absolute", path.display()))
}

fn read_message(output: &mut impl BufRead) -> Result<Vec<u8>> {
    let mut length = None;
    for header in output.lines() {
        match header?.split_once(": ") {
            Some(("Content-Length", value)) => length = Some(value.parse()?),
            Some(_) => {}
            None => break,
        }
    }
    let mut body = vec![0; length.context("the server has closed its output")?];
    output.read_exact(&mut body)?;
    Ok(body)
}
