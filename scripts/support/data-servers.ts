/** Real database and storage servers for the tests, each on loopback and in a folder of its own. */
import { chown, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { type CondaPackage, installFromCondaForge, programIn } from "./conda.ts";
import { repository } from "./folders.ts";
import { inFolder, type LocalServer } from "./local-server.ts";
import { type ServerProcess, startServer } from "./server-process.ts";

const isRoot = process.getuid?.() === 0;
/** It does not run as root, and no other user can read root's own downloads. */
const POSTGRESQL: CondaPackage = {
  name: "postgresql",
  version: "18.6",
  folder: isRoot ? "/var/cache/agent-graph" : undefined,
};
const MYSQL: CondaPackage = { name: "mysql-server", version: "9.6.0" };
const MINIO: CondaPackage = { name: "minio-server", version: "2025.01.20.14.49.07" };
const NOBODY = { uid: 65_534, gid: 65_534 };

export async function fetchDataServers(): Promise<void> {
  for (const wanted of [POSTGRESQL, MYSQL, MINIO]) await installFromCondaForge(wanted);
}

export interface PostgresqlServer extends LocalServer {
  /** Ends it as a crash would, and starts it again after `whileDown`. */
  restart(whileDown: () => Promise<void>): Promise<void>;
}

/** The user `postgres` needs no password, and any other user does. */
export async function startPostgresql(): Promise<PostgresqlServer> {
  let start: () => Promise<ServerProcess>;
  let running: ServerProcess;
  const server = await inFolder(async (folder, port) => {
    const installation = await installFromCondaForge(POSTGRESQL);
    if (isRoot) await chown(folder, NOBODY.uid, NOBODY.gid);
    const options = { cwd: folder, ...(isRoot && NOBODY) };
    const data = join(folder, "data");
    await execa(
      programIn(installation, "initdb"),
      [data, "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync"],
      options,
    );
    await writeFile(
      join(data, "pg_hba.conf"),
      "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n",
    );
    const settings = [
      `port=${port}`,
      "listen_addresses=127.0.0.1",
      "unix_socket_directories=",
      "fsync=off",
      "TimeZone=Asia/Tokyo",
    ];
    const args = ["-D", data, ...settings.flatMap((setting) => ["-c", setting])];
    // Unlike SIGKILL, this lets it give back its shared memory.
    const stopSignal = "SIGQUIT";
    const announcement = /ready to accept connections/;
    start = () =>
      startServer(programIn(installation, "postgres"), args, {}, { ...options, stopSignal, announcement });
    running = await start();
    return { stop: () => running.stop() };
  });
  const restart: PostgresqlServer["restart"] = async (whileDown) => {
    await running.stop();
    await whileDown();
    running = await start();
  };
  return { ...server, restart };
}

/** The user `root` needs no password. */
export function startMysql(): Promise<LocalServer> {
  return inFolder(async (folder, port) => {
    const program = programIn(await installFromCondaForge(MYSQL), "mysqld");
    const common = [
      "--no-defaults",
      `--datadir=${join(folder, "data")}`,
      "--innodb-redo-log-capacity=8M",
      "--innodb-flush-method=nosync",
      "--skip-log-bin",
      ...(isRoot ? ["--user=root"] : []),
    ];
    await execa(program, [...common, "--initialize-insecure"]);
    const own = [
      `--port=${port}`,
      "--bind-address=127.0.0.1",
      `--socket=${join(folder, "socket")}`,
      "--mysqlx=OFF",
      "--default-time-zone=+09:00",
    ];
    return startServer(
      program,
      [...common, ...own, "--console"],
      {},
      { announcement: /ready for connections/ },
    );
  });
}

export function startS3(accessKey: string, secretKey: string): Promise<LocalServer> {
  return inFolder(async (folder, port) => {
    const program = programIn(await installFromCondaForge(MINIO), "minio");
    const env = {
      HOME: folder,
      MINIO_ROOT_USER: accessKey,
      MINIO_ROOT_PASSWORD: secretKey,
      MINIO_BROWSER: "off",
      MINIO_UPDATE: "off",
    };
    return startServer(program, ["server", join(folder, "data"), "--address", `127.0.0.1:${port}`], env, {
      announcement: /API: /,
    });
  });
}

export function startAzurite(account: string, key: string): Promise<LocalServer> {
  return inFolder((folder, port) => {
    const program = join(repository, "node_modules/azurite/dist/src/blob/main.js");
    const args = [
      "--blobHost",
      "127.0.0.1",
      "--blobPort",
      String(port),
      "--inMemoryPersistence",
      "--disableTelemetry",
      "--skipApiVersionCheck",
      "--silent",
    ];
    return startServer(
      process.execPath,
      [program, ...args],
      { AZURITE_ACCOUNTS: `${account}:${key}` },
      { cwd: folder, announcement: /successfully listens/ },
    );
  });
}
