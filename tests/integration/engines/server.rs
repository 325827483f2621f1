//! A PostgreSQL server of a test's own.

use std::path::Path;
use std::process::Command;

pub struct Server {
    folder: tempfile::TempDir,
    pub port: u16,
}

#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn is_root() -> bool {
    output_of(Command::new("id").arg("-u")) == "0"
}

impl Server {
    /// It trusts its socket, and takes TCP connections only with TLS and a password.
    pub fn start() -> Server {
        let server = Server { folder: tempfile::tempdir().unwrap(), port: free_port() };
        if is_root() {
            output_of(Command::new("chown").arg("postgres").arg(server.folder()));
        }
        let run = |program: &str, arguments: &str| output_of(server.as_owner(program).args(arguments.split(' ')));
        run("initdb", "--no-sync -U tester -E UTF8 --locale C.UTF-8 -D data");
        let new_key = "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1";
        run("openssl", &format!("{new_key} -subj /CN=authority -keyout authority.key -out authority.crt"));
        run("openssl", &format!("{new_key} -subj /CN=stranger -keyout stranger.key -out stranger.crt"));
        let signed = "-CA authority.crt -CAkey authority.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1";
        run("openssl", &format!("{new_key} -subj /CN=server {signed} -keyout data/server.key -out data/server.crt"));
        let rules = "local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n";
        std::fs::write(server.folder().join("data/pg_hba.conf"), rules).unwrap();
        let options = format!("-p {} -k {} -h 127.0.0.1 -F -c ssl=on", server.port, server.folder().display());
        output_of(server.as_owner("pg_ctl").args(["-D", "data", "-l", "log", "-w", "-o", &options, "start"]));
        server
    }

    /// The server refuses to run as root.
    fn as_owner(&self, program: &str) -> Command {
        let mut command = Command::new(if is_root() { "runuser" } else { program });
        if is_root() {
            command.args(["-u", "postgres", "--", program]);
        }
        command.current_dir(self.folder());
        command
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The section of `exl.toml` that reaches it by its socket.
    pub fn settings(&self) -> String {
        format!(
            "[postgres]\nhost = {:?}\nport = {}\nuser = \"tester\"\ndatabase = \"postgres\"\n",
            self.folder(),
            self.port
        )
    }

    pub fn psql(&self) -> Command {
        let mut command = Command::new("psql");
        command.args([
            "-XqAt",
            "-v",
            "ON_ERROR_STOP=1",
            "-U",
            "tester",
            "-d",
            "postgres",
            "-p",
            &self.port.to_string(),
        ]);
        command.arg("-h").arg(self.folder());
        command
    }

    #[track_caller]
    pub fn query(&self, sql: &str) -> String {
        output_of(self.psql().args(["-c", sql]))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.as_owner("pg_ctl").args(["-D", "data", "-m", "immediate", "stop"]).output();
    }
}
