/** Makes the statements that match throw, until the function that it answers is called. */
export function failStatements(db, pattern: RegExp, error: Error, when = (_values: unknown[]) => true) {
  const { sql } = db;
  db.sql = (text: string) => {
    const statement = sql(text);
    if (!pattern.test(text)) return statement;
    return new Proxy(statement, {
      get:
        (_, method) =>
        (...values) => {
          if (when(values)) throw error;
          return statement[method](...values);
        },
    });
  };
  return () => {
    db.sql = sql;
  };
}
