package dev.lockstep.postgres.source.internal;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/** Three connections that repeat a transaction until they are closed. It takes the writer's number and the round's. */
final class Writers implements AutoCloseable {
    private final AtomicBoolean writing = new AtomicBoolean(true);
    private final List<CompletableFuture<Void>> writers;

    Writers(Rig rig, String transaction) {
        writers = IntStream.rangeClosed(1, 3)
                .mapToObj(writer -> CompletableFuture.runAsync(
                        () -> write(rig, transaction, writer), task -> new Thread(task).start()))
                .toList();
    }

    private void write(Rig rig, String transaction, int writer) {
        try (Connection connection = rig.database.connect();
                Statement statement = connection.createStatement()) {
            for (int round = 0; writing.get(); round++) {
                statement.execute(transaction.formatted(writer, round));
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        writing.set(false);
        writers.forEach(CompletableFuture::join);
    }
}
