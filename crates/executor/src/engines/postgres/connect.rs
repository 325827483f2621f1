//! Finds the server as libpq does: by the project's settings, then the `PG*` variables, then the password file.

use std::path::PathBuf;
use std::time::Duration;

use exl_model::settings::Postgres;
use postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{explained, tls};
use crate::process::Undo;
use crate::{Error, Result};

const SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];
const DEFAULT_PORT: u16 = 5432;
const DEFAULT_TIMEOUT_SECONDS: u64 = 30;

pub struct Server {
    pub client: Client,
    tls: MakeRustlsConnect,
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn number<T: std::str::FromStr>(name: &str) -> Result<Option<T>> {
    let parse = |text: String| {
        text.trim().parse().map_err(|_| Error::new(format!("{name} is `{text}`, which is not a number")))
    };
    variable(name).map(parse).transpose()
}

impl Server {
    pub fn connect(settings: &Postgres) -> Result<Server> {
        if variable("PGSERVICE").is_some() && settings.host.is_none() {
            return Err(Error::new("PGSERVICE is set, but service files are not read")
                .with_help("unset it, and give PGHOST, PGPORT, PGUSER and PGDATABASE"));
        }
        let given = |setting: &Option<String>, name| setting.clone().or_else(|| variable(name));
        let host = given(&settings.host, "PGHOST");
        let address = variable("PGHOSTADDR").filter(|_| settings.host.is_none());
        let port = settings.port.map_or_else(|| number("PGPORT"), |port| Ok(Some(port)))?.unwrap_or(DEFAULT_PORT);
        let user = given(&settings.user, "PGUSER").or_else(|| whoami::username().ok()).unwrap_or_default();
        let database = given(&settings.database, "PGDATABASE").unwrap_or_else(|| user.clone());

        let mut config = Config::new();
        let hosts: Vec<&str> = match host.as_ref().or(address.as_ref()) {
            Some(hosts) => hosts.split(',').collect(),
            None if cfg!(unix) => SOCKET_FOLDERS.to_vec(),
            None => vec!["localhost"],
        };
        for host in &hosts {
            config.host(host);
        }
        if let Some(address) = &address {
            config.hostaddr(
                address.parse().map_err(|_| Error::new(format!("PGHOSTADDR `{address}` is not an address")))?,
            );
        }
        config
            .port(port)
            .user(&user)
            .dbname(&database)
            .application_name(&variable("PGAPPNAME").unwrap_or("exl".into()));
        let timeout = number("PGCONNECT_TIMEOUT")?.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        if timeout > 0 {
            config.connect_timeout(Duration::from_secs(timeout));
        }
        if let Some(options) = variable("PGOPTIONS") {
            config.options(&options);
        }
        let is_local = hosts.iter().all(|host| host.starts_with('/'));
        let known_as = if SOCKET_FOLDERS.contains(&hosts[0]) { "localhost" } else { hosts[0] };
        let wanted = [known_as, &port.to_string(), &database, &user];
        if let Some(password) = variable("PGPASSWORD").or_else(|| password_in(&password_file()?, wanted)) {
            config.password(password);
        }
        let mode = given(&settings.sslmode, "PGSSLMODE").filter(|_| !is_local);
        let tls = tls::configure(&mut config, mode.as_deref().unwrap_or(if is_local { "disable" } else { "prefer" }))?;

        let mut client = config.connect(tls.clone()).map_err(|error| {
            let place = format!("{} port {port}, database {database}, user {user}", hosts.join(" or "));
            Error::new(format!("cannot connect to PostgreSQL at {place}: {}", explained(&error)))
                .with_help("set PGHOST, PGPORT, PGUSER, PGDATABASE and PGPASSWORD, or `[postgres]` in exl.toml")
        })?;
        client.batch_execute("SET standard_conforming_strings = on; SET DateStyle = ISO; SET jit = off")?;
        // With this the server drops a statement whose client was killed. Older ones lack it.
        _ = client.batch_execute("SET client_connection_check_interval = 1000");
        Ok(Server { client, tls })
    }

    /// Does work that Ctrl-C cancels on the server.
    pub fn busy<T>(&mut self, work: impl FnOnce(&mut Client) -> T) -> T {
        let (token, tls) = (self.client.cancel_token(), self.tls.clone());
        let cancellation = Undo::new(move || _ = token.cancel_query(tls));
        let outcome = work(&mut self.client);
        cancellation.dismiss();
        outcome
    }
}

/// A password file that others can read is ignored.
fn password_file() -> Option<String> {
    let usual = || match cfg!(windows) {
        true => Some(PathBuf::from(variable("APPDATA")?).join("postgresql/pgpass.conf")),
        false => Some(std::env::home_dir()?.join(".pgpass")),
    };
    let path = variable("PGPASSFILE").map(PathBuf::from).or_else(usual)?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&path.metadata().ok()?) & 0o077 != 0 {
        return None;
    }
    std::fs::read_to_string(path).ok()
}

/// The password on the first line that matches the host, port, database and user.
fn password_in(file: &str, wanted: [&str; 4]) -> Option<String> {
    file.lines().filter(|line| !line.starts_with('#')).find_map(|line| {
        let (mut fields, mut characters) = (vec![String::new()], line.chars());
        while let Some(character) = characters.next() {
            match character {
                ':' => fields.push(String::new()),
                '\\' => fields.last_mut()?.push(characters.next().unwrap_or('\\')),
                _ => fields.last_mut()?.push(character),
            }
        }
        let matches = fields.iter().zip(wanted).all(|(field, wanted)| field == "*" || field == wanted);
        fields.into_iter().nth(wanted.len()).filter(|_| matches)
    })
}

#[cfg(test)]
mod tests {
    use super::password_in;

    #[test]
    fn the_first_matching_line_gives_the_password() {
        let file = "# comment\nother:*:*:*:no\ndb:5432:*:ann:p\\:a\\\\ss\n*:*:*:*:last\n";
        assert_eq!(password_in(file, ["db", "5432", "stats", "ann"]).as_deref(), Some("p:a\\ss"));
        assert_eq!(password_in(file, ["db", "5433", "stats", "ann"]).as_deref(), Some("last"));
        assert_eq!(password_in("db:5432:*:ann", ["db", "5432", "stats", "ann"]), None);
    }
}
