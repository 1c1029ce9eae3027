// Fetches and parses the pages that a baseline reads, and keeps nothing.
const [url, apikey] = process.argv.slice(2);
const query = {
  apikey,
  query: 'example.com',
  type: 'stealer',
  include_system_info: 1,
  mask_password: 1,
  limit: 5000,
};
for (let page = 1; ; page++) {
  const reply = await fetch(`${url}/get_corporate_leaks.php`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ ...query, page }),
  });
  const { results } = await reply.json();
  if (results.length === 0) break;
}
