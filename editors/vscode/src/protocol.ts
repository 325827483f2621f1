// The server's own requests, as docs/protocol.md describes them.

import type { Location, Range, TextDocumentIdentifier, TextDocumentPositionParams } from "vscode-languageclient";

export type Place = TextDocumentPositionParams;

export interface Target {
  name: string;
  language: string;
}

export interface Statement {
  name: string;
  range: Range;
  code: string;
}

/** Statements may share a name, as every `where` does. Each gets a key that moving it does not change. */
export function byKey(statements: Statement[]): Map<string, Statement> {
  const keyed = new Map<string, Statement>();
  for (const statement of statements) {
    let key = statement.name;
    while (keyed.has(key)) key += "\n";
    keyed.set(key, statement);
  }
  return keyed;
}

export interface Compiled extends Statement {
  target: string;
  language: string;
  tgd?: string | null;
  materialization?: string | null;
}

export type Cell = string | number | boolean | null;

export interface Column {
  name: string;
  type: string;
}

export interface Preview {
  name: string;
  columns: Column[];
  rows: Cell[][];
  total: number | null;
  passed?: boolean | null;
  notes: string[];
}

export interface LineageNode {
  id: string | number;
  name: string;
  kind: "source" | "derived" | "result" | "mapping" | "table";
  detail: string;
  location: Location;
  composedInto?: LineageNode["id"] | null;
  materialization?: string | null;
}

export interface Lineage {
  nodes: LineageNode[];
  edges: { from: LineageNode["id"]; to: LineageNode["id"] }[];
  focus?: LineageNode["id"] | null;
  truncated: boolean;
}

export interface Requests {
  "exl/targets": { params: Record<string, never>; result: Target[] };
  "exl/compiled": { params: Place & { target: string }; result: Compiled | null };
  "exl/inlineSql": { params: { textDocument: TextDocumentIdentifier; range: Range }; result: Statement[] | null };
  "exl/preview": { params: Place & { limit: number }; result: Preview | null };
  "exl/lineage": { params: Place; result: Lineage | null };
}
