//! The invocations of a user's aggregate, one for each group.

use exl_model::atlas::Slot;

use crate::atlas::fault::Outcome;
use crate::atlas::machine::{Frame, Machine, Sink};
use crate::atlas::registers::Registers;
use crate::atlas::value::Value;

pub struct Invocations {
    pub routine: usize,
    frames: Vec<Frame>,
    /// Newer than a group's frame, while they hold its state.
    pub registers: Registers,
    /// The statement of `ITERATE` at which the registers have left the next tuple.
    pub resumed: Option<usize>,
}

impl Invocations {
    pub fn new(routine: usize) -> Invocations {
        Invocations { routine, frames: vec![], registers: Registers::default(), resumed: None }
    }

    /// Runs `INITIALIZE` for the next group, and `ITERATE` for a known one.
    #[inline]
    pub fn step(
        &mut self,
        machine: &mut Machine<'_>,
        caller: &mut Frame,
        group: usize,
        arguments: &[Value],
        first: Slot,
        sink: Sink<'_>,
    ) -> Outcome {
        let (routine, code) = (&machine.program.routines[self.routine], machine.codes[self.routine].as_ref());
        let mut resumed = self.resumed.take();
        if let (Some(code), None, true) = (code, resumed, group < self.frames.len()) {
            match self.registers.iterate(
                code,
                group,
                arguments.iter().enumerate().map(|(parameter, value)| code.word(parameter, value)),
            ) {
                Ok(()) => return Ok(()),
                Err(statement) => resumed = Some(statement),
            }
        }
        let is_new = group == self.frames.len();
        if is_new {
            self.frames.push(Frame::of(routine));
        }
        let own = self.frame(machine, group);
        own.set(0, arguments);
        if is_new {
            machine.call(caller, own, routine, &routine.setup, first, sink)?;
        }
        let statements = if is_new { &routine.initialize } else { &routine.iterate[resumed.unwrap_or(0)..] };
        machine.call(caller, own, routine, statements, first, sink)?;
        if let Some(code) = code {
            self.registers.load(code, group, &self.frames[group]);
        }
        Ok(())
    }

    /// A group's frame, brought up to date.
    #[inline]
    fn frame(&mut self, machine: &Machine<'_>, group: usize) -> &mut Frame {
        if let Some(code) = &machine.codes[self.routine] {
            self.registers.unload(code, group, &mut self.frames[group]);
        }
        &mut self.frames[group]
    }

    pub fn set_expired(&mut self, machine: &Machine<'_>, group: usize, rows: usize, mut next: impl FnMut() -> Value) {
        let width = machine.program.routines[self.routine].parameters.len();
        let expired = &mut self.frame(machine, group).tables[0];
        expired.clear();
        (0..rows).for_each(|_| expired.insert((0..width).map(|_| next())));
    }

    pub fn revise(
        &mut self,
        machine: &mut Machine<'_>,
        caller: &mut Frame,
        group: usize,
        arguments: &[Value],
        first: Slot,
        sink: Sink<'_>,
    ) -> Outcome {
        let routine = &machine.program.routines[self.routine];
        let own = self.frame(machine, group);
        own.set(0, arguments);
        machine.call(caller, own, routine, routine.revise.as_deref().unwrap_or_default(), first, sink)
    }

    /// The parameters are still those of the group's last tuple.
    pub fn terminate(
        &mut self,
        machine: &mut Machine<'_>,
        caller: &mut Frame,
        group: usize,
        first: Slot,
        sink: Sink<'_>,
    ) -> Outcome {
        let routine = &machine.program.routines[self.routine];
        let mut own = std::mem::take(self.frame(machine, group));
        machine.call(caller, &mut own, routine, &routine.terminate, first, sink)
    }
}
