package dev.lockstep.testing;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A private PostgreSQL cluster on a free loopback port, with logical decoding on. It trusts the superuser
 * {@code postgres}, and is stopped and deleted when it is closed or the JVM exits.
 *
 * <pre>{@code
 * ScratchDatabase shop = ScratchPostgres.shared().createDatabase();
 * shop.execute("CREATE TABLE orders (id int PRIMARY KEY); INSERT INTO orders VALUES (1)");
 * }</pre>
 */
public final class ScratchPostgres implements AutoCloseable {
    private static final Map<String, String> DEFAULT_SETTINGS = Map.of(
            "listen_addresses", "127.0.0.1",
            "unix_socket_directories", "",
            "wal_level", "logical",
            "max_replication_slots", "200",
            "max_wal_senders", "50",
            "max_slot_wal_keep_size", "20GB",
            "timezone", "UTC",
            "fsync", "off");

    private static @Nullable ScratchPostgres shared;

    /** The files of a new cluster. A copy of them costs a seventh of what initdb does. */
    private static @Nullable ScratchPostgres template;

    private final PostgresPrograms programs;
    private final Path data = PostgresPrograms.newDataFolder();
    private final int port = Loopback.freePort();
    /** Counts for a primary and its standbys together. */
    private final AtomicInteger databases;

    private ScratchPostgres(PostgresPrograms programs, AtomicInteger databases) {
        this.programs = programs;
        this.databases = databases;
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "scratch-postgres-stop"));
    }

    /** The one cluster that this JVM's tests share. Leave it open. */
    public static synchronized ScratchPostgres shared() {
        if (shared == null) {
            shared = initialized(PostgresPrograms.find()).startWith(Map.of());
        }
        return shared;
    }

    /**
     * A cluster of the caller's own, with these lines of postgresql.conf in place of the defaults. Such clusters have the same system
     * identifier, which the shared one does not.
     */
    public static ScratchPostgres start(Map<String, String> settings) {
        ScratchPostgres original = template();
        ScratchPostgres copy = new ScratchPostgres(original.programs, new AtomicInteger());
        PostgresPrograms.copy(original.data, copy.data);
        return copy.startWith(settings);
    }

    private static synchronized ScratchPostgres template() {
        if (template == null) {
            template = initialized(PostgresPrograms.find());
        }
        return template;
    }

    /** A new cluster of one of the major versions from 14 to 18, which bin/test installs. */
    public static ScratchPostgres start(int version, Map<String, String> settings) {
        return initialized(PostgresPrograms.ofVersion(version)).startWith(settings);
    }

    /** Starts a physical standby of this server, with its settings and these on top. See {@link #startAsStandbyOf}. */
    public ScratchPostgres startStandby(Map<String, String> settings) {
        ScratchPostgres standby = new ScratchPostgres(programs, databases);
        programs.run(
                "pg_basebackup", "-d", maintenance().url(), "-D", standby.data.toString(), "-c", "fast", "--no-sync");
        standby.configure(settings);
        standby.startAsStandbyOf(this);
        return standby;
    }

    /**
     * Starts this stopped server as a standby, which streams through the physical slot {@link #standbySlot}. From version 17 it is
     * set up so that {@link #syncSlots} works.
     */
    public void startAsStandbyOf(ScratchPostgres primary) {
        primary.maintenance().execute("SELECT pg_create_physical_replication_slot('" + standbySlot() + "', true)");
        configure(Map.of(
                "primary_conninfo",
                primary.maintenance().url(),
                "primary_slot_name",
                standbySlot(),
                "hot_standby_feedback",
                "on",
                "wal_retrieve_retry_interval",
                "50ms"));
        append("standby.signal", List.of());
        start();
    }

    /** The name of this standby's physical slot in its primary. */
    public String standbySlot() {
        return "standby_" + port;
    }

    /** Waits until this standby has replayed all that a primary has committed. */
    public void awaitReplayOf(ScratchPostgres primary) {
        String end = primary.maintenance()
                .column("SELECT pg_current_wal_flush_lsn()")
                .get(0);
        Loopback.await(
                "the standby's replay", () -> maintenance().holds("SELECT pg_last_wal_replay_lsn() >= '" + end + "'"));
    }

    /**
     * Has this standby sync a primary's failover slots from now on, and waits until they would outlast a promotion. It needs version
     * 17. A standby keeps a slot only once that has caught up with it, so each slot needs a reader.
     */
    public void syncSlots(ScratchPostgres primary) {
        maintenance().execute("ALTER SYSTEM SET sync_replication_slots = on");
        String slots = "SELECT slot_name FROM pg_replication_slots WHERE failover AND NOT temporary ORDER BY 1";
        Loopback.await("the standby's slots", () -> {
            // A slot moves on when its reader acknowledges a commit that follows a record of the running transactions.
            primary.maintenance().execute("SELECT pg_log_standby_snapshot()");
            primary.maintenance()
                    .column("SELECT DISTINCT database FROM pg_replication_slots WHERE failover")
                    .forEach(name -> primary.database(requireNonNull(name))
                            .execute("SELECT pg_logical_emit_message(true, 'test', '')"));
            awaitReplayOf(primary);
            // This also wakes the worker that syncs, which may sleep for half a minute.
            maintenance().execute("SELECT pg_reload_conf()");
            return maintenance().column(slots).equals(primary.maintenance().column(slots));
        });
    }

    /** Gives this empty server the databases of an older one with pg_upgrade. The older one stays stopped. */
    public void upgradeFrom(ScratchPostgres old) {
        old.shutDown();
        shutDown();
        programs.runIn(
                data,
                "pg_upgrade",
                "--old-bindir=" + old.programs.folder(),
                "--old-datadir=" + old.data,
                "--old-port=" + old.port,
                "--new-datadir=" + data,
                "--new-port=" + port,
                "--username=postgres",
                "--link",
                "--no-sync");
        start();
    }

    /** Makes this standby a primary, on a new timeline. */
    public void promote() {
        control("promote");
    }

    /** The path of one of PostgreSQL's programs, such as pgbench. */
    public static Path program(String name) {
        return PostgresPrograms.find().folder().resolve(name);
    }

    public int port() {
        return port;
    }

    /** The cluster's data folder, which also holds pg_hba.conf and the server's log. */
    public Path dataFolder() {
        return data;
    }

    /** A new, empty database. */
    public ScratchDatabase createDatabase() {
        return createDatabase("");
    }

    /** A new database with options of CREATE DATABASE, such as {@code ENCODING LATIN1}. */
    public ScratchDatabase createDatabase(String options) {
        String name = "scratch_" + databases.incrementAndGet();
        maintenance().execute("CREATE DATABASE " + name + " " + options);
        return new ScratchDatabase(port, name);
    }

    /** The database of that name in this server, such as the copy that a standby has. */
    public ScratchDatabase database(String name) {
        return new ScratchDatabase(port, name);
    }

    private ScratchDatabase maintenance() {
        return database("postgres");
    }

    /** Runs one of this version's programs under the server's account. */
    public void run(String program, String... arguments) {
        programs.run(program, arguments);
    }

    /** Stops the server at once, as a power cut would. */
    public void crash() {
        control("stop");
    }

    /** Stops the server cleanly, after its standbys have received all of its log. */
    public void shutDown() {
        programs.run("pg_ctl", "-D", data.toString(), "-m", "fast", "-w", "stop");
    }

    /** Starts the stopped server on the same port. */
    public void start() {
        control("start");
    }

    /** Crashes the server, and returns once it has recovered on the same port. */
    public void crashAndRestart() {
        control("restart");
    }

    /** Crashes the server, and starts it again after an action, such as one on its data folder. */
    public void whileStopped(Runnable action) {
        crash();
        try {
            action.run();
        } finally {
            start();
        }
    }

    @Override
    public synchronized void close() {
        if (Files.exists(data.resolve("postmaster.pid"))) {
            crash();
        }
        Loopback.delete(data);
    }

    private static ScratchPostgres initialized(PostgresPrograms programs) {
        ScratchPostgres server = new ScratchPostgres(programs, new AtomicInteger());
        programs.run(
                "initdb",
                "-D",
                server.data.toString(),
                "-A",
                "trust",
                "-U",
                "postgres",
                "-E",
                "UTF8",
                "--locale=C.UTF-8",
                "-N");
        return server;
    }

    private ScratchPostgres startWith(Map<String, String> overrides) {
        Map<String, String> settings = new TreeMap<>(DEFAULT_SETTINGS);
        settings.putAll(overrides);
        configure(settings);
        start();
        return this;
    }

    /** Of two lines for one setting, the later counts. */
    private void configure(Map<String, String> given) {
        Map<String, String> settings = new TreeMap<>(given);
        settings.put("port", Integer.toString(port));
        List<String> lines = settings.entrySet().stream()
                .map(setting -> setting.getKey() + " = '" + setting.getValue().replace("'", "''") + "'")
                .toList();
        append("postgresql.conf", lines);
    }

    private void append(String file, List<String> lines) {
        try {
            Files.write(data.resolve(file), lines, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            Files.setOwner(data.resolve(file), Files.getOwner(data));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void control(String action) {
        String log = data.resolve("server.log").toString();
        programs.run("pg_ctl", "-D", data.toString(), "-l", log, "-m", "immediate", "-w", action);
    }
}
