//! `exl history` and `exl plan`.

mod history;
mod projects;
mod variants;

use serde_json::Value;

use crate::sandbox::Sandbox;

#[track_caller]
fn json(sandbox: &Sandbox, status: i32, args: &[&str]) -> Value {
    serde_json::from_str(&sandbox.exits(status, &[args, &["--format", "json"]].concat()).stdout).unwrap()
}

fn sales() -> Sandbox {
    let program = "cube SALES(shop: text, n: int) -> sold from \"sales.csv\"
        DOUBLE := SALES * 2
        TOTAL := sum(DOUBLE, group by shop)
        assert positive: TOTAL > 0";
    Sandbox::new(&[("main.exl", program), ("sales.csv", "shop,n,sold\na,1,1\na,2,2\nb,1,3\n")])
}
