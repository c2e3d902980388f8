package dev.lockstep.kit.source;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CopyOnWriteArrayList;

/** A system that is a list of transactions, whose stream skips what was acknowledged, and a source with at most one flaw. */
final class QueueFixture implements SourceFixture {
    enum Flaw {
        NONE,
        /** No flaw, since the fixture says so. */
        DECLINES_LATE_TABLES,
        REPEATS_LAST_TRANSACTION,
        SKIPS_FIRST_TRANSACTION,
        KEEPS_ITS_OWN_POSITION,
        ACKNOWLEDGES_BEFORE_FLUSH,
        GIVES_THE_BATCH_END_AS_POSITION,
        COMMITS_EACH_CHANGE,
        COMMITS_FULL_BATCHES,
        MERGES_TRANSACTIONS,
        READS_UNFINISHED_TRANSACTION,
        FORGETS_ITS_SNAPSHOT_WAS_LOST,
        NEVER_FLUSHES,
        IGNORES_STOP,
        IGNORES_UNTIL_IDLE,
        IGNORES_LATE_TABLES,
        SNAPSHOTS_THE_PRESENT
    }

    private final Flaw flaw;
    private final List<List<RowEdit>> log = new CopyOnWriteArrayList<>();
    private volatile List<RowEdit> unfinished = List.of();
    private volatile int acknowledged = -1;
    private volatile int lastRead = -1;
    private volatile boolean hasSentSnapshot;
    private volatile boolean closed;
    /** Set once the flaw makes the kit wait in vain. Only then is the wait short, so a slow machine fails no sound step. */
    private volatile boolean isStuck;

    QueueFixture(Flaw flaw) {
        this.flaw = flaw;
        this.isStuck = flaw == Flaw.IGNORES_UNTIL_IDLE;
    }

    @Override
    public SourceConnector connector() {
        return context -> new QueueSource();
    }

    @Override
    public void commit(int number, List<RowEdit> edits) {
        log.add(edits);
    }

    @Override
    public void commitSlowly(int number, List<RowEdit> edits, Runnable halfway) {
        unfinished = edits.subList(0, 1);
        halfway.run();
        unfinished = List.of();
        commit(number, edits);
    }

    @Override
    public OptionalInt acknowledged() {
        return OptionalInt.of(acknowledged);
    }

    @Override
    public boolean takesLateSnapshots() {
        return flaw != Flaw.DECLINES_LATE_TABLES;
    }

    @Override
    public Duration patience() {
        return isStuck ? Duration.ofMillis(200) : SourceFixture.super.patience();
    }

    @Override
    public void close() {
        closed = true;
    }

    private final class QueueSource implements Source {
        private volatile boolean stopped;
        /** The transactions before this one are already in the late table. */
        private int ahead;

        @Override
        public void run(SourceContext context, boolean untilIdle) throws InterruptedException {
            snapshot(context);
            int position = positionOf(context);
            int next = switch (flaw) {
                case REPEATS_LAST_TRANSACTION -> Math.max(1, position);
                case SKIPS_FIRST_TRANSACTION -> position + 2;
                case KEEPS_ITS_OWN_POSITION -> Math.max(position, lastRead) + 1;
                default -> Math.max(position, acknowledged) + 1;
            };
            while (!closed && (!stopped || flaw == Flaw.IGNORES_STOP)) {
                snapshot(context);
                int first = next;
                next = stream(context, first);
                if (!untilIdle
                        && ((flaw == Flaw.NEVER_FLUSHES && next > first)
                                || (flaw == Flaw.IGNORES_LATE_TABLES
                                        && !context.store().wanted().isEmpty()))) {
                    isStuck = true;
                }
                if (untilIdle && flaw != Flaw.IGNORES_UNTIL_IDLE) {
                    return;
                }
                Thread.sleep(2);
            }
        }

        private static int positionOf(SourceContext context) {
            return context.store().position().map(Integer::parseInt).orElse(0);
        }

        private void snapshot(SourceContext context) {
            List<SourceTable> wanted = context.store().wanted();
            boolean isLate = context.store().position().isPresent();
            if (wanted.isEmpty() || (isLate && flaw == Flaw.IGNORES_LATE_TABLES)) {
                return;
            } else if (isLate && flaw == Flaw.DECLINES_LATE_TABLES) {
                wanted.forEach(table ->
                        context.reporter().cannotSnapshot(table, ErrorCode.SOURCE_SETUP.error("a queue has no past")));
                return;
            }
            int position = positionOf(context);
            ChangeWriter writer = context.writer();
            writer.beginSnapshot(wanted);
            ChangeBatch batch = writer.newBatch();
            if (flaw != Flaw.FORGETS_ITS_SNAPSHOT_WAS_LOST || !hasSentSnapshot) {
                log.stream()
                        .limit(flaw == Flaw.SNAPSHOTS_THE_PRESENT ? log.size() : position + 1)
                        .flatMap(List::stream)
                        .forEach(edit -> add(batch, wanted, edit));
            }
            hasSentSnapshot = true;
            writer.write(batch);
            writer.commitSnapshot(Instant.EPOCH, Integer.toString(position));
            if (flaw == Flaw.SNAPSHOTS_THE_PRESENT && isLate) {
                // Replaying the backlog over these rows would be refused, which another flaw already tests.
                ahead = log.size();
            }
        }

        private int stream(SourceContext context, int first) {
            ChangeWriter writer = context.writer();
            List<SourceTable> tables = context.store().followed();
            ChangeBatch batch = writer.newBatch();
            int end = Math.max(first, log.size());
            for (int number = first; number < end; number++) {
                String position = Integer.toString(flaw == Flaw.GIVES_THE_BATCH_END_AS_POSITION ? end - 1 : number);
                for (RowEdit edit : log.get(number)) {
                    if (number >= ahead || !edit.table().equals(KitHistory.LATE)) {
                        add(batch, tables, edit);
                    }
                    if (flaw == Flaw.COMMITS_EACH_CHANGE || (flaw == Flaw.COMMITS_FULL_BATCHES && batch.isFull())) {
                        writer.write(batch.commit(null, null, position));
                    }
                }
                if (flaw != Flaw.MERGES_TRANSACTIONS || number == end - 1) {
                    batch.commit("t" + number, null, position);
                }
                lastRead = number;
            }
            unfinished.forEach(edit -> add(batch, tables, edit));
            if (flaw == Flaw.READS_UNFINISHED_TRANSACTION) {
                batch.commit(null, null, Integer.toString(end - 1));
            }
            writer.write(batch);
            writer.discard();
            if (flaw == Flaw.ACKNOWLEDGES_BEFORE_FLUSH) {
                acknowledged = positionOf(context);
            }
            if (flaw != Flaw.NEVER_FLUSHES) {
                writer.flush();
                acknowledged = positionOf(context);
            }
            return end;
        }

        private static void add(ChangeBatch batch, List<SourceTable> tables, RowEdit edit) {
            for (SourceTable table : tables) {
                if (!table.tableName().equals(edit.table())) {
                    continue;
                }
                if (edit.before() == null) {
                    batch.insert(table, edit.id(), edit.after());
                } else if (edit.after() == null) {
                    batch.delete(table, edit.id());
                } else {
                    batch.update(table, edit.id(), edit.after());
                }
            }
        }

        @Override
        public void stop() {
            stopped = true;
            if (flaw == Flaw.IGNORES_STOP) {
                isStuck = true;
            }
        }
    }
}
