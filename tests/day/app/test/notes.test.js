import assert from "node:assert/strict";
import test from "node:test";
import pg from "pg";
import { add } from "../src/notes.js";

test("a note is stored", async (t) => {
  const db = new pg.Pool({ connectionString: process.env.DATABASE_URL });
  t.after(() => db.end());
  assert.match(await add(db, `from ${process.env.WSFS_NAME ?? "the host"}`), /^from /i);
});
