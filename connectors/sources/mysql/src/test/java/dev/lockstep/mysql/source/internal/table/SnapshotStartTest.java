package dev.lockstep.mysql.source.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.testing.ScratchMySql;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Snapshots are taken amid commits. Each must show just those that the log has before its position. */
class SnapshotStartTest {
    private static final String XA =
            "XA START '@'; UPDATE t SET n = n + 1 WHERE id = @; XA END '@'; XA PREPARE '@'; XA COMMIT '@';";
    private static final String PLAIN = "UPDATE t SET n = n + 1 WHERE id = @;";

    private final ScratchMySql.Database database = ScratchMySql.shared().createDatabase();
    private final AtomicBoolean isWriting = new AtomicBoolean(true);

    @ParameterizedTest
    @CsvSource({"true, 1, RELOAD", "true, 6, RELOAD", "false, 4, LOCK TABLES"})
    void aSnapshotIsAtItsPosition(boolean usesXa, int writerCount, String lockPrivilege) {
        String user = "of_" + database.name();
        database.execute("""
    CREATE TABLE t (id int PRIMARY KEY, n int DEFAULT 0); INSERT INTO t (id) VALUES (0), (1), (2), (3), (4), (5);
    CREATE USER %1$s@'127.0.0.1'; GRANT SELECT, REPLICATION CLIENT, %2$s ON *.* TO %1$s@'127.0.0.1';
    FLUSH BINARY LOGS""".formatted(user, lockPrivilege));
        List<CompletableFuture<Void>> writers = IntStream.range(0, writerCount)
                .mapToObj(id -> write((usesXa ? XA : PLAIN).replace("@", String.valueOf(id))))
                .toList();
        Map<BinlogPosition, Long> seen = new HashMap<>();
        try (MySqlSession reader =
                MySqlSession.open(MySqlAddress.parse(database.url().replace("root@", user + "@")))) {
            Deadline end = Deadline.after(Duration.ofSeconds(Integer.getInteger("rounds", 1)));
            while (!end.hasPassed() || seen.size() < 2) {
                BinlogPosition position = SnapshotStart.begin(reader, Set.of(new RelationName(database.name(), "t")));
                seen.merge(position, Long.valueOf(reader.text("SELECT sum(n) FROM t")), Math::min);
                reader.execute("COMMIT");
            }
        } finally {
            isWriting.set(false);
            writers.forEach(CompletableFuture::join);
        }

        List<Long> commits = commitEnds(seen.keySet().iterator().next().file());
        seen.forEach((position, sum) -> assertThat(sum)
                .as(position.text())
                .isEqualTo(
                        commits.stream().filter(end -> end <= position.offset()).count()));
    }

    private CompletableFuture<Void> write(String transaction) {
        return CompletableFuture.runAsync(
                () -> {
                    while (isWriting.get()) {
                        database.execute(transaction.repeat(100));
                    }
                },
                task -> new Thread(task).start());
    }

    private List<Long> commitEnds(String file) {
        try (MySqlSession session = MySqlSession.open(MySqlAddress.parse(database.url()))) {
            return session
                    .query(
                            "SHOW BINLOG EVENTS IN '" + file + "'",
                            row -> row.getString("Info").matches("(XA )?COMMIT.*") ? row.getLong("End_log_pos") : 0)
                    .stream()
                    .filter(end -> end > 0)
                    .toList();
        }
    }
}
