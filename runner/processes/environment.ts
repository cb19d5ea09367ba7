/** What a program needs to find its files, speak the user's language and trust the machine's certificates. */
const INHERITED = [
  ["PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "TZ"],
  ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR"],
  ["SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP", "PROCESSOR_ARCHITECTURE"],
  ["USERNAME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA"],
  ["PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"],
].flat();

/** A child gets no variable of ours that could be a credential, unless it is given by name. */
export function childEnvironment(given: Record<string, string>): Record<string, string> {
  // Windows ignores the case of names, so a given `Path` must replace `PATH` and not stand beside it.
  const replaced = process.platform === "win32" ? Object.keys(given).map((name) => name.toUpperCase()) : [];
  const inherited = INHERITED.flatMap((name): [string, string][] => {
    const value = process.env[name];
    return value === undefined || replaced.includes(name) ? [] : [[name, value]];
  });
  return { ...Object.fromEntries(inherited), ...given };
}
