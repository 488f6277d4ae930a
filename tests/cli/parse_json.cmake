# Fails unless out.json, in the current folder, holds JSON.
file(READ out.json text)
string(JSON members LENGTH "${text}")
