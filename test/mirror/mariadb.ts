/** A private MariaDB server on loopback, with its data in a scratch folder. */
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Connection, createConnection } from 'mysql2/promise';
import { freePort } from '../crawl/support/servers.ts';

export const USER = 'crawler';
export const PASSWORD = 's3cr@t/#word';

export class MariaDb {
  private readonly folder = fs.mkdtempSync(path.join(os.tmpdir(), 'crawlsync-mariadb-'));
  private server!: ChildProcess;
  private databaseCount = 0;
  port = 0;
  admin!: Connection;

  /** `settings` are more of mariadbd's flags. */
  async start(program: string, settings: string[] = []): Promise<void> {
    const socketPath = path.join(this.folder, 'socket');
    // A server that starts deletes every temporary table in its temporary folder, so no two servers may share one.
    const folders = [`--datadir=${this.folder}/data`, `--tmpdir=${this.folder}`];
    const common = ['--no-defaults', ...folders, `--user=${os.userInfo().username}`];
    const install = ['--auth-root-authentication-method=normal', '--skip-test-db', '--skip-name-resolve'];
    execFileSync('mariadb-install-db', [...common, ...install], { stdio: 'pipe' });
    this.port = await freePort();
    const network = [
      '--bind-address=127.0.0.1',
      `--port=${this.port}`,
      `--socket=${socketPath}`,
      '--skip-name-resolve',
    ];
    this.server = spawn(program, [...common, ...network, ...settings], { stdio: 'ignore' });
    while (!this.admin) {
      if (this.server.exitCode !== null) throw new Error(`mariadbd exited with ${this.server.exitCode}`);
      await createConnection({ socketPath, user: 'root', charset: 'UTF8MB4_BIN' }).then(
        (connection) => {
          this.admin = connection;
        },
        () => sleep(50),
      );
    }
    await this.query(`CREATE USER ${USER}@'127.0.0.1' IDENTIFIED BY '${PASSWORD}'`);
  }

  /** Creates a database, makes it the admin connection's, and gives its URL. */
  async newDatabase(privileges = 'CREATE, SELECT, INSERT, UPDATE, DELETE'): Promise<string> {
    const name = `shop${++this.databaseCount}`;
    await this.query(`CREATE DATABASE ${name} CHARACTER SET latin1`);
    await this.query(`GRANT ${privileges} ON ${name}.* TO ${USER}@'127.0.0.1'`);
    await this.query(`USE ${name}`);
    return `mysql://${USER}:${encodeURIComponent(PASSWORD)}@127.0.0.1:${this.port}/${name}`;
  }

  async query<Row = Record<string, unknown>>(sql: string): Promise<Row[]> {
    const [rows] = await this.admin.query(sql);
    return rows as Row[];
  }

  async stop(): Promise<void> {
    this.admin?.destroy();
    if (this.server?.kill('SIGKILL')) await once(this.server, 'exit');
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}
