//! One workload: its folder, its data, and the race between `exl` and the peers.

use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{BufWriter, Write};
use std::panic::Location;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fastrand::Rng;

use super::measure::{self, Usage};
use super::report::{Figure, Race, Report};
use super::{Contender, Options, compare};
use crate::shell;

pub struct Case<'a> {
    name: &'a str,
    options: &'a Options,
    exl: &'a Path,
    report: &'a mut Report,
    folder: PathBuf,
    cache: PathBuf,
}

impl<'a> Case<'a> {
    pub(super) fn new(name: &'a str, options: &'a Options, exl: &'a Path, report: &'a mut Report) -> Result<Self> {
        let base = shell::target_folder().join("bench").join(format!("x{}", options.scale));
        let (folder, cache) = (base.join(name), base.join("data"));
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        fs::create_dir_all(&cache)?;
        Ok(Case { name, options, exl, report, folder, cache })
    }

    /// Every command runs here.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn scaled(&self, count: usize) -> usize {
        ((count as f64 * self.options.scale).round() as usize).max(1)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
        Ok(fs::write(path, contents)?)
    }

    /// Puts a generated file in the folder. The name seeds the generator, and cases that use one name share one file.
    /// It is made again once the calling source file has changed.
    #[track_caller]
    pub fn data(&self, name: &str, generate: impl FnOnce(&mut dyn Write, &mut Rng) -> Result<()>) -> Result<()> {
        let (cached, stamp) = (self.cache.join(name), self.cache.join(format!("{name}.stamp")));
        let generator = hash(fs::read(shell::root().join(Location::caller().file()))?).to_string();
        if !fs::read_to_string(&stamp).is_ok_and(|made_by| made_by == generator) {
            let mut out = BufWriter::with_capacity(1 << 20, File::create(&cached)?);
            fs::write(&stamp, "")?;
            generate(&mut out, &mut Rng::with_seed(hash(name)))?;
            out.into_inner()?.sync_all()?;
            fs::write(&stamp, generator)?;
        }
        Ok(fs::hard_link(cached, self.folder.join(name))?)
    }

    pub fn exl(&self, arguments: &[&str]) -> Contender {
        Contender::new("exl", self.exl, arguments)
    }

    /// Whether the peer is to be timed, and can be.
    pub fn admits(&self, peer: &Contender) -> bool {
        if self.options.no_peers {
            return false;
        }
        let is_installed = peer.is_installed();
        if !is_installed {
            eprintln!("  {} is not installed", peer.name);
        }
        is_installed
    }

    /// Runs a command once, untimed, such as one that converts the data.
    pub fn prepare(&self, command: &Contender) -> Result<()> {
        measure::once(command, &self.folder).map(drop)
    }

    /// The best of several runs. It adds nothing to the report.
    pub fn time(&self, contender: &Contender) -> Result<Usage> {
        self.time_after(|| Ok(()), contender)
    }

    /// Like `time`, for a command whose earlier run must first be undone.
    pub fn time_after(&self, undo: impl Fn() -> std::io::Result<()>, contender: &Contender) -> Result<Usage> {
        let once = || {
            undo()?;
            measure::once(contender, &self.folder)
        };
        let mut best = once()?;
        for _ in 1..self.options.runs {
            best = best.best(once()?);
        }
        eprintln!("  {:<12} {best}", contender.name);
        Ok(best)
    }

    /// Times `ours` and each installed peer, checks that their results are equal, and reports the ratios.
    pub fn race(&mut self, ours: Contender, peers: impl IntoIterator<Item = Contender>) -> Result<Usage> {
        let mut race = Race { name: self.name.to_owned(), ours: measure::once(&ours, &self.folder)?, peers: vec![] };
        for peer in peers.into_iter().filter(|peer| self.admits(peer)) {
            let usage = measure::once(&peer, &self.folder)?;
            compare::results(&self.folder, &ours.results, &peer.results)
                .with_context(|| format!("the results of {} and {} differ", ours.name, peer.name))?;
            race.peers.push((peer, usage));
        }
        // They take turns, so that a slow minute of the machine falls on all of them. The peers' order changes,
        // since a run is slower after one that has left the caches cold.
        for round in 1..self.options.runs {
            let mut turns = vec![(&ours, &mut race.ours)];
            turns.extend(race.peers.iter_mut().map(|(peer, best)| (&*peer, best)));
            if round % 2 == 1 {
                turns[1..].reverse();
            }
            for (contender, best) in turns {
                *best = best.best(measure::once(contender, &self.folder)?);
            }
        }
        let usage = race.ours;
        eprintln!("  {:<12} {usage}", ours.name);
        self.report.races.push(race);
        Ok(usage)
    }

    /// Reports a measurement that is not a race of whole commands. `met` is `None` if there is no goal to judge by.
    pub fn figure(&mut self, what: &str, value: String, goal: &str, met: Option<bool>) {
        eprintln!("  {what}: {value}");
        let (name, what, goal) = (self.name.to_owned(), what.to_owned(), goal.to_owned());
        self.report.figures.push(Figure { name, what, value, goal, met });
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
