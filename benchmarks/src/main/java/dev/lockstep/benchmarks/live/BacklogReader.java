package dev.lockstep.benchmarks.live;

import dev.lockstep.benchmarks.engine.ChildProcess;
import dev.lockstep.benchmarks.engine.LockstepStore;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A program that reads a backlog of the {@link Shop} in one run, and then exits. */
public sealed interface BacklogReader {
    String name();

    /** Makes the server keep its log from here on, under a name that is new. */
    void prepare(Shop shop, String slot, Path folder) throws IOException;

    /** The command that reads the changes since {@link #prepare}, of which the last is a mark. */
    List<String> command(Shop shop, String slot, long changes) throws IOException;

    record Lockstep(LockstepStore store) implements BacklogReader {
        @Override
        public String name() {
            return "Lockstep";
        }

        @Override
        public void prepare(Shop shop, String slot, Path folder) throws IOException {
            ChildProcess.run(command(shop, slot, 0), folder, "prepare");
        }

        @Override
        public List<String> command(Shop shop, String slot, long changes) throws IOException {
            return store.run(Shop.FLOW, shop.database().url(), "--until-idle");
        }
    }

    /** PostgreSQL's own client, which discards the messages unread. */
    record RecvLogical() implements BacklogReader {
        @Override
        public String name() {
            return "pg_recvlogical";
        }

        @Override
        public void prepare(Shop shop, String slot, Path folder) {
            shop.createSlot("recv_" + slot, "pgoutput");
        }

        @Override
        public List<String> command(Shop shop, String slot, long changes) {
            return stream(
                    shop,
                    "recv_" + slot,
                    "--file=/dev/null",
                    "--option=proto_version=1",
                    "--option=publication_names=" + Shop.PUBLICATION,
                    "--endpos=" + shop.endOfLastMark());
        }

        static List<String> stream(Shop shop, String slot, String... options) {
            List<String> command = new ArrayList<>(List.of(
                    ScratchPostgres.program("pg_recvlogical").toString(),
                    "--dbname=" + shop.database().url(),
                    "--slot=" + slot,
                    "--start",
                    "--no-loop",
                    "--fsync-interval=0"));
            command.addAll(List.of(options));
            return command;
        }
    }

    /** Embedded Debezium with a handler that only counts. */
    record Debezium(String classPath) implements BacklogReader {
        @Override
        public String name() {
            return "Debezium";
        }

        @Override
        public void prepare(Shop shop, String slot, Path folder) {
            shop.createSlot("debezium_" + slot, "pgoutput");
        }

        @Override
        public List<String> command(Shop shop, String slot, long changes) {
            return List.of(
                    ChildProcess.JAVA,
                    "-XX:+UseSerialGC",
                    "-cp",
                    classPath,
                    "dev.lockstep.benchmarks.debezium.EmptyHandler",
                    Integer.toString(shop.database().port()),
                    shop.database().name(),
                    Shop.PUBLICATION,
                    "debezium_" + slot,
                    Long.toString(changes));
        }
    }

    /**
     * Flink SQL with the same query over its CDC connector. It goes on from a savepoint, as Lockstep does from its store.
     *
     * @param jvmOptions with the class path of the {@code benchmarks/flink-cdc} module
     */
    record FlinkCdc(List<String> jvmOptions, Path savepoints) implements BacklogReader {
        @Override
        public String name() {
            return "Flink CDC";
        }

        @Override
        public void prepare(Shop shop, String slot, Path folder) throws IOException {
            ChildProcess.run(job(shop, "save"), folder, "prepare");
        }

        @Override
        public List<String> command(Shop shop, String slot, long changes) {
            return job(shop, "exit");
        }

        private List<String> job(Shop shop, String atMark) {
            List<String> command =
                    new ArrayList<>(List.of("timeout", "--signal=KILL", "--foreground", "20m", ChildProcess.JAVA));
            command.addAll(jvmOptions);
            command.addAll(List.of(
                    "dev.lockstep.benchmarks.cdc.ShopJob",
                    Integer.toString(shop.database().port()),
                    shop.database().name(),
                    Shop.PUBLICATION,
                    Shop.QUERY,
                    savepoints.toString(),
                    Integer.toString(shop.marks()),
                    atMark));
            return command;
        }
    }
}
