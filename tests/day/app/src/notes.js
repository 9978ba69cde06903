export async function add(db, text) {
  const { rows } = await db.query("insert into notes values ($1) returning text", [text]);
  return rows[0].text;
}
