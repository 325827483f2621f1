//! Values as a Python pickle, which Python reads without running a line of its own. Only this process writes them.

use exl_kernel::udf::Value;
use exl_model::date_pattern::MICROS_PER_DAY;
use exl_model::period::{Frequency, Period};

// The opcodes of protocol 3, as the standard library's `pickletools` names them.
const PROTO: &[u8] = b"\x80\x03";
const STOP: u8 = b'.';
const MARK: u8 = b'(';
const NONE: u8 = b'N';
const NEWTRUE: u8 = 0x88;
const NEWFALSE: u8 = 0x89;
const BININT: u8 = b'J';
const LONG1: u8 = 0x8a;
const LONG: u8 = b'L';
const BINFLOAT: u8 = b'G';
const BINUNICODE: u8 = b'X';
const LIST: u8 = b'l';
const DICT: u8 = b'd';
const TUPLE: u8 = b't';
const GLOBAL: u8 = b'c';
const REDUCE: u8 = b'R';

pub fn list(values: &[Value<'_>]) -> Vec<u8> {
    let mut out = Vec::with_capacity(9 * values.len() + 8);
    out.extend_from_slice(PROTO);
    write(Value::Array(values), &mut out);
    out.push(STOP);
    out
}

fn write(value: Value<'_>, out: &mut Vec<u8>) {
    let mut put = |opcode: u8, argument: &[u8]| {
        out.push(opcode);
        out.extend_from_slice(argument);
    };
    match value {
        Value::Null => out.push(NONE),
        Value::Bool(truth) => out.push(if truth { NEWTRUE } else { NEWFALSE }),
        Value::Int(number) => match i32::try_from(number) {
            Ok(small) => put(BININT, &small.to_le_bytes()),
            Err(_) => put(LONG1, &[&[8], &number.to_le_bytes()[..]].concat()),
        },
        Value::Double(number) => put(BINFLOAT, &number.to_be_bytes()),
        Value::Huge(written) if !written.contains(['.', 'e', 'E']) => put(LONG, format!("{written}L\n").as_bytes()),
        Value::Huge(written) => write(Value::Double(written.parse().unwrap_or(f64::NAN)), out),
        Value::Text(text) => {
            put(BINUNICODE, &(text.len() as u32).to_le_bytes());
            out.extend_from_slice(text.as_bytes());
        }
        Value::Date(days) => construct("date", &date(days), out),
        Value::Timestamp(micros) => {
            let (days, micros) = (micros.div_euclid(MICROS_PER_DAY), micros.rem_euclid(MICROS_PER_DAY));
            let seconds = micros / 1_000_000;
            let time = [seconds / 3600, seconds / 60 % 60, seconds % 60, micros % 1_000_000];
            construct("datetime", &[&date(days)[..], &time].concat(), out);
        }
        Value::Array(elements) => {
            out.push(MARK);
            elements.iter().for_each(|element| write(*element, out));
            out.push(LIST);
        }
        Value::Struct(fields) => {
            out.push(MARK);
            for field in fields {
                write(Value::Text(field.key), out);
                write(field.value, out);
            }
            out.push(DICT);
        }
    }
}

fn date(days: i64) -> [i64; 3] {
    Period::new(Frequency::Day, days).date().into()
}

/// Calls a class of the module `datetime`.
fn construct(class: &str, arguments: &[i64], out: &mut Vec<u8>) {
    out.push(GLOBAL);
    out.extend_from_slice(format!("datetime\n{class}\n").as_bytes());
    out.push(MARK);
    arguments.iter().for_each(|argument| write(Value::Int(*argument), out));
    out.extend_from_slice(&[TUPLE, REDUCE]);
}
