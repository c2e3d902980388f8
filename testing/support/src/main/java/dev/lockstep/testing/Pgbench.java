package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.stream.Collectors;

/** PostgreSQL's own load generator, which writes to a database at a steady rate until it is closed. */
public final class Pgbench implements AutoCloseable {
    private static final String SESSIONS =
            "SELECT pid FROM pg_stat_activity WHERE application_name = 'pgbench' AND datname = current_database()";

    private final ScratchDatabase database;
    private final Process process;

    private Pgbench(ScratchDatabase database, int clients, int perSecond, String workload, String script) {
        this.database = database;
        try {
            process = new ProcessBuilder(
                            ScratchPostgres.program("pgbench").toString(),
                            "--no-vacuum",
                            "--time=1200",
                            "--client=" + clients,
                            "--rate=" + perSecond,
                            workload,
                            database.url())
                    .redirectErrorStream(true)
                    .start();
            try (Writer input = process.outputWriter(UTF_8)) {
                input.write(script);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Makes pgbench's four tables, with one branch and 100,000 accounts. */
    public static void createTables(ScratchDatabase database) {
        PostgresPrograms.find().run("pgbench", "--initialize", "--init-steps=tGp", database.url());
    }

    /** Its built-in workload, on the tables of {@link #createTables}. */
    public static Pgbench tpcb(ScratchDatabase database, int clients, int perSecond) {
        return new Pgbench(database, clients, perSecond, "--builtin=tpcb-like", "");
    }

    /** A workload in pgbench's script language. */
    public static Pgbench script(ScratchDatabase database, int clients, int perSecond, String script) {
        return new Pgbench(database, clients, perSecond, "--file=-", script);
    }

    /** Returns once no more of its transactions can commit. Throws if a client has failed. */
    @Override
    public void close() {
        // Process.destroy would also close the pipe that holds its complaints.
        process.toHandle().destroy();
        String complaints = process.inputReader(UTF_8)
                .lines()
                .filter(line -> line.contains("error:"))
                .collect(Collectors.joining("\n"));
        process.onExit().join();
        if (!complaints.isEmpty()) {
            throw new IllegalStateException(complaints);
        }
        while (!database.column(SESSIONS).isEmpty()) {
            Thread.onSpinWait();
        }
    }
}
