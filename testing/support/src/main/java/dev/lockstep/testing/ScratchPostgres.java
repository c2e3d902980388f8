package dev.lockstep.testing;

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

    private final PostgresPrograms programs = PostgresPrograms.find();
    private final Path data = PostgresPrograms.newDataFolder();
    private final int port = Loopback.freePort();
    private final AtomicInteger databases = new AtomicInteger();

    private ScratchPostgres() {}

    /** The one cluster that this JVM's tests share. Leave it open. */
    public static synchronized ScratchPostgres shared() {
        if (shared == null) {
            shared = start(Map.of());
        }
        return shared;
    }

    /** A cluster of the caller's own, with these lines of postgresql.conf in place of the defaults. */
    public static ScratchPostgres start(Map<String, String> settings) {
        ScratchPostgres server = new ScratchPostgres();
        Runtime.getRuntime().addShutdownHook(new Thread(server::close, "scratch-postgres-stop"));
        server.create(settings);
        server.control("start");
        return server;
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
        new ScratchDatabase(port, "postgres").execute("CREATE DATABASE " + name + " " + options);
        return new ScratchDatabase(port, name);
    }

    /** Crashes the server, and returns once it has recovered on the same port. */
    public void crashAndRestart() {
        control("restart");
    }

    /** Crashes the server, and starts it again after an action, such as one on its data folder. */
    public void whileStopped(Runnable action) {
        control("stop");
        try {
            action.run();
        } finally {
            control("start");
        }
    }

    @Override
    public synchronized void close() {
        if (Files.exists(data.resolve("postmaster.pid"))) {
            control("stop");
        }
        Loopback.delete(data);
    }

    private void create(Map<String, String> overrides) {
        programs.run(
                "initdb",
                "-D",
                data.toString(),
                "-A",
                "trust",
                "-U",
                "postgres",
                "-E",
                "UTF8",
                "--locale=C.UTF-8",
                "-N");
        Map<String, String> settings = new TreeMap<>(DEFAULT_SETTINGS);
        settings.putAll(overrides);
        settings.put("port", Integer.toString(port));
        List<String> lines = settings.entrySet().stream()
                .map(setting -> setting.getKey() + " = '" + setting.getValue().replace("'", "''") + "'")
                .toList();
        try {
            Files.write(data.resolve("postgresql.conf"), lines, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void control(String action) {
        String log = data.resolve("server.log").toString();
        programs.run("pg_ctl", "-D", data.toString(), "-l", log, "-m", "immediate", "-w", action);
    }
}
