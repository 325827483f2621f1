use exl_model::step::Activity;

use super::write::MOST_RUNS;
use super::*;

fn run_of(name: &str) -> Run {
    let step =
        Step { rows_in: Some(7), workers: Some(2), micros: 40, ..Step::new(Activity::Compute, name, "embedded") };
    Run { engine: "embedded".into(), steps: vec![step], ..Run::default() }
}

fn runs(root: &Path) -> Vec<Run> {
    History::open(root).unwrap().unwrap().runs().unwrap()
}

#[test]
fn runs_at_once_all_record() {
    let root = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for name in ["A", "B", "C", "D", "E", "F"] {
            scope.spawn(|| record(root.path(), &run_of(name), &[], &[]).unwrap());
        }
    });
    assert_eq!(runs(root.path()).len(), 6);
    assert_eq!(last_run(root.path()).step("E"), run_of("E").steps.first());
}

#[test]
fn the_oldest_runs_are_forgotten() {
    let root = tempfile::tempdir().unwrap();
    record(root.path(), &run_of("RENAMED"), &[], &[]).unwrap();
    (0..MOST_RUNS).for_each(|_| record(root.path(), &run_of("A"), &[], &[]).unwrap());
    let kept = runs(root.path());
    assert_eq!((kept.len(), &kept[0]), (MOST_RUNS as usize, &Run { number: 201, ..run_of("A") }));
    assert_eq!(last_run(root.path()).steps.len(), 1);
    let steps =
        Connection::open(path(root.path())).unwrap().query_row("SELECT count(*) FROM steps", [], |row| row.get(0));
    assert_eq!(steps, Ok(MOST_RUNS));
}

#[test]
fn a_damaged_history_is_set_aside() {
    let root = tempfile::tempdir().unwrap();
    record(root.path(), &run_of("A"), &[], &[]).unwrap();
    std::fs::write(path(root.path()), "not a database, whatever its name says").unwrap();
    assert_eq!(last_run(root.path()), LastRun::default());
    record(root.path(), &run_of("B"), &[], &[]).unwrap();
    assert_eq!(runs(root.path()), [Run { number: 1, ..run_of("B") }]);
    assert!(path(root.path()).with_extension("damaged").exists());
}

#[test]
fn the_history_of_a_later_version_is_left_alone() {
    let root = tempfile::tempdir().unwrap();
    record(root.path(), &run_of("A"), &[], &[]).unwrap();
    Connection::open(path(root.path())).unwrap().pragma_update(None, "user_version", VERSION + 1).unwrap();
    let before = std::fs::read(path(root.path())).unwrap();
    assert!(matches!(record(root.path(), &run_of("B"), &[], &[]), Err(Error::Newer)));
    assert_eq!(std::fs::read(path(root.path())).unwrap(), before);
}

#[test]
fn a_history_of_version_1_opens_whole_and_takes_new_runs() {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join(".exl")).unwrap();
    Connection::open(path(root.path())).unwrap().execute_batch(include_str!("version-1.sql")).unwrap();
    let last = last_run(root.path());
    assert_eq!((last.cubes.len(), last.step("PDR").unwrap().rows_out), (10, Some(4383)));
    record(root.path(), &run_of("A"), &[], &[]).unwrap();
    assert_eq!(runs(root.path()).iter().map(|run| run.steps.len()).collect::<Vec<_>>(), [1, 11]);
}
