package dev.lockstep.testing;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A private MariaDB or MySQL on a free loopback port, with a binary log of rows and a time zone that is not UTC. Its user
 * {@code root} has no password. It is stopped and deleted when it is closed or the JVM exits.
 */
public final class ScratchMySql implements AutoCloseable {
    private static final List<String> DEFAULT_OPTIONS = List.of(
            "--bind-address=127.0.0.1",
            "--log-bin=binlog",
            "--binlog-format=ROW",
            "--server-id=1",
            "--default-time-zone=+05:45",
            "--character-set-server=utf8mb4",
            "--max-allowed-packet=64M",
            "--sync-binlog=0",
            "--innodb-flush-log-at-trx-commit=2",
            "--skip-performance-schema",
            "--loose-mysqlx=OFF");
    private static final Duration LONGEST_START = Duration.ofMinutes(2);

    private static @Nullable ScratchMySql shared;

    private final MySqlPrograms programs = MySqlPrograms.find();
    private final Path folder = Loopback.newFolder("lockstep-mysql");
    private final int port = Loopback.freePort();
    private final AtomicInteger databases = new AtomicInteger();
    private final Map<String, String> environment;
    private @Nullable Process process;

    private ScratchMySql(Map<String, String> environment) {
        this.environment = environment;
    }

    /** The one server that this JVM's tests share. Leave it open. */
    public static synchronized ScratchMySql shared() {
        if (shared == null) {
            shared = start();
        }
        return shared;
    }

    /** A server of the caller's own, with these options after the defaults and those in LOCKSTEP_MYSQL_OPTIONS. */
    public static ScratchMySql start(String... options) {
        return startIn(Map.of(), options);
    }

    /** The same, with some more variables in its environment. */
    public static ScratchMySql startIn(Map<String, String> environment, String... options) {
        ScratchMySql server = new ScratchMySql(environment);
        Runtime.getRuntime().addShutdownHook(new Thread(server::close, "scratch-mysql-stop"));
        server.create();
        server.crashAndRestart(options);
        return server;
    }

    public boolean isMariaDb() {
        return programs.isMariaDb();
    }

    public int port() {
        return port;
    }

    /** A new, empty database. */
    public Database createDatabase() {
        String name = "scratch_" + databases.incrementAndGet();
        new Database(this, "").execute("CREATE DATABASE " + name);
        return new Database(this, name);
    }

    private List<String> placeOptions() {
        return List.of(
                "--datadir=" + folder.resolve("data"),
                // A server that starts deletes the temporary tables in its folder, whoever made them.
                "--tmpdir=" + folder,
                "--user=" + System.getProperty("user.name"),
                isMariaDb() ? "--innodb-log-file-size=16M" : "--innodb-redo-log-capacity=32M");
    }

    private void create() {
        List<String> options = new ArrayList<>(placeOptions());
        options.addAll(
                isMariaDb()
                        ? List.of("--auth-root-authentication-method=normal", "--skip-test-db")
                        : List.of("--initialize-insecure"));
        MySqlPrograms.run(programs.command("mariadb-install-db", "mysqld", options));
    }

    /** Kills the server, and returns once it has recovered on the same port, with these options. */
    public synchronized void crashAndRestart(String... options) {
        kill();
        List<String> all = new ArrayList<>(placeOptions());
        all.addAll(List.of("--port=" + port, "--socket=" + folder.resolve("socket")));
        all.addAll(DEFAULT_OPTIONS);
        Pattern.compile(" ")
                .splitAsStream(System.getenv().getOrDefault("LOCKSTEP_MYSQL_OPTIONS", ""))
                .filter(option -> !option.isEmpty())
                .forEach(all::add);
        all.addAll(List.of(options));
        Path log = folder.resolve("server.log");
        try {
            ProcessBuilder server = new ProcessBuilder(programs.command("mariadbd", "mysqld", all));
            server.environment().putAll(environment);
            process = server.redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            for (Instant end = Instant.now().plus(LONGEST_START); !answers(); LockSupport.parkNanos(50_000_000)) {
                if (!process.isAlive() || Instant.now().isAfter(end)) {
                    throw new IllegalStateException("the server did not start:\n" + Files.readString(log));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Stops the server in good order, and starts it again with these options. */
    public synchronized void restart(String... options) {
        Process running = requireNonNull(process);
        running.destroy();
        running.onExit().join();
        crashAndRestart(options);
    }

    /** Has the server keep its connections and answer none, or go on again. */
    public synchronized void freeze(boolean isFrozen) {
        MySqlPrograms.run(List.of(
                "sh",
                "-c",
                "kill -" + (isFrozen ? "STOP " : "CONT ")
                        + requireNonNull(process).pid()));
    }

    private boolean answers() {
        try (Connection connection = new Database(this, "").connect()) {
            return connection.isValid(0);
        } catch (SQLException e) {
            return false;
        }
    }

    public synchronized void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    @Override
    public synchronized void close() {
        kill();
        Loopback.delete(folder);
    }

    /** One database of a server. */
    public record Database(ScratchMySql server, String name) {
        /** The address as Lockstep takes it. */
        public String url() {
            return (server.isMariaDb() ? "mariadb" : "mysql") + "://root@127.0.0.1:" + server.port + "/" + name;
        }

        /** A connection that takes several statements at once, for the caller to close. */
        public Connection connect() throws SQLException {
            return DriverManager.getConnection(
                    "jdbc:mariadb://127.0.0.1:" + server.port + "/" + name
                            + "?allowMultiQueries=true&allowPublicKeyRetrieval=true",
                    "root",
                    "");
        }

        /** Runs statements on a new connection. Each is a transaction, unless they say otherwise. */
        public void execute(String script) {
            try (Connection connection = connect();
                    Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                statement.execute(script);
            } catch (SQLException e) {
                throw refused(script, e);
            }
        }

        /** The first column of a query's result, as text. */
        public List<@Nullable String> column(String query) {
            try (Connection connection = connect();
                    Statement statement = connection.createStatement();
                    ResultSet rows = statement.executeQuery(query)) {
                List<@Nullable String> values = new ArrayList<>();
                while (rows.next()) {
                    values.add(rows.getString(1));
                }
                return values;
            } catch (SQLException e) {
                throw refused(query, e);
            }
        }

        /** What {@code mysqldump --no-data} prints. */
        public String dump(String... options) {
            List<String> all = new ArrayList<>(List.of(
                    "--no-data",
                    "--host=127.0.0.1",
                    "--port=" + server.port,
                    "--user=root",
                    "--default-character-set=utf8mb4"));
            all.addAll(List.of(options));
            all.add(name);
            return MySqlPrograms.run(server.programs.command("mariadb-dump", "mysqldump", all));
        }

        private static IllegalStateException refused(String sql, SQLException cause) {
            return new IllegalStateException(cause.getMessage() + "\nin: " + sql, cause);
        }
    }
}
