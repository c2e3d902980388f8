package dev.lockstep.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A private PgBouncer on a free loopback port, in front of one database. It logs every client in as {@code postgres}. */
public final class ScratchPgBouncer implements AutoCloseable {
    private static final Path DEBIAN_PROGRAM = Path.of("/usr/sbin/pgbouncer");

    private final Path folder = PostgresPrograms.newDataFolder();
    private final ScratchDatabase pooled;
    private final Process process;

    /** @param settings lines of the section {@code [pgbouncer]} */
    public ScratchPgBouncer(ScratchDatabase database, String... settings) {
        pooled = new ScratchDatabase(Loopback.freePort(), database.name());
        Path file = folder.resolve("pgbouncer.ini");
        List<String> lines = new ArrayList<>(List.of(
                "[databases]",
                database.name() + " = host=127.0.0.1 user=postgres port=" + database.port(),
                "[pgbouncer]",
                "listen_addr = 127.0.0.1",
                "listen_port = " + pooled.port(),
                "unix_socket_dir =",
                "auth_type = any"));
        PostgresPrograms.borrowedAccount().ifPresent(account -> lines.add("user = " + account));
        lines.addAll(List.of(settings));
        try {
            Files.write(file, lines);
            String program = Files.isExecutable(DEBIAN_PROGRAM) ? DEBIAN_PROGRAM.toString() : "pgbouncer";
            process = new ProcessBuilder(program, file.toString())
                    .redirectErrorStream(true)
                    .redirectOutput(folder.resolve("pgbouncer.log").toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Loopback.await("PgBouncer to listen", this::isListening);
    }

    private boolean isListening() {
        if (!process.isAlive()) {
            throw new IllegalStateException("PgBouncer has ended. Its log is in " + folder);
        }
        try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), pooled.port())) {
            return probe.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    /** The database as a client of the pooler reaches it. */
    public ScratchDatabase database() {
        return pooled;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        Loopback.delete(folder);
    }
}
