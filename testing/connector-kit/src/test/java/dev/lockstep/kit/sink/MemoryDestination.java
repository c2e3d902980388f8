package dev.lockstep.kit.sink;

import dev.lockstep.format.Manifest;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Row;
import dev.lockstep.format.RowChange;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A destination on the heap, whose sink is right but for one chosen flaw. */
final class MemoryDestination implements SinkKit.Destination, SinkConnector {
    enum Flaw {
        NONE,
        WRITES_ROWS_AT_ONCE,
        SAVES_POSITION_AT_ONCE,
        SAVES_POSITION_AT_CLOSE,
        COMMITS_AT_CLOSE,
        SKIPS_EMPTY_DELTAS,
        REMOVES_EVERY_COPY,
        KEEPS_ROWS_IN_REPLACE,
        SKIPS_EMPTY_ALTERATIONS,
        KEEPS_OLD_ROWS_IN_ALTER,
        DOES_NOT_FENCE,
        FENCES_AS_AN_OUTAGE,
        IGNORES_RETIRE,
        FORGETS_FAILED_VIEWS
    }

    private final Flaw flaw;
    private final Map<String, List<Row>> rows = new HashMap<>();
    private final Map<String, Position> positions = new HashMap<>();
    private int connections;

    MemoryDestination(Flaw flaw) {
        this.flaw = flaw;
    }

    @Override
    public SinkConnector connector() {
        return this;
    }

    @Override
    public List<String> read(String view, String column) {
        return rowsOf(view).stream()
                .map(row -> String.valueOf(row.toMap().get(column)))
                .toList();
    }

    private List<Row> rowsOf(String view) {
        return rows.computeIfAbsent(view, unused -> new ArrayList<>());
    }

    @Override
    public String name() {
        return "memory";
    }

    @Override
    public Sink open(SinkContext context) {
        return new Connection(++connections);
    }

    private final class Connection implements Sink {
        private final int number;
        private final List<Runnable> atCommit = new ArrayList<>();
        private final List<Runnable> atClose = new ArrayList<>();

        Connection(int number) {
            this.number = number;
        }

        @Override
        public Optional<Position> position(String view) {
            return Optional.ofNullable(positions.get(view));
        }

        @Override
        public void replace(RelationalRevision revision) {
            List<Row> held = rowsOf(revision.manifest().view());
            if (flaw != Flaw.KEEPS_ROWS_IN_REPLACE) {
                write(held::clear);
            }
            revision.rows().forEach(row -> write(() -> held.add(row)));
            save(revision.manifest());
        }

        @Override
        public void append(Next.Delta delta) {
            List<Row> held = rowsOf(delta.manifest().view());
            for (RowChange change : delta.changes()) {
                Row before = change.before();
                Row after = change.after();
                if (before != null && flaw == Flaw.REMOVES_EVERY_COPY) {
                    write(() -> held.removeIf(before::equals));
                } else if (before != null) {
                    write(() -> held.remove(before));
                }
                if (after != null) {
                    write(() -> held.add(after));
                }
            }
            if (delta.size() > 0 || flaw != Flaw.SKIPS_EMPTY_DELTAS) {
                save(delta.manifest());
            }
        }

        @Override
        public void alter(Next.Delta delta, Supplier<RelationalRevision> whole) {
            if (flaw == Flaw.KEEPS_OLD_ROWS_IN_ALTER) {
                List<Row> held = rowsOf(delta.manifest().view());
                for (RowChange change : delta.changes()) {
                    write(() -> Optional.ofNullable(change.after()).ifPresent(held::add));
                }
                save(delta.manifest());
            } else if (flaw != Flaw.SKIPS_EMPTY_ALTERATIONS || delta.size() > 0) {
                Sink.super.alter(delta, whole);
            }
        }

        private void write(Runnable change) {
            if (flaw == Flaw.WRITES_ROWS_AT_ONCE) {
                change.run();
            } else {
                atCommit.add(change);
            }
        }

        private void save(Manifest manifest) {
            Runnable save = () -> positions.put(manifest.view(), manifest.position());
            if (flaw == Flaw.SAVES_POSITION_AT_ONCE) {
                save.run();
            } else {
                atCommit.add(flaw == Flaw.SAVES_POSITION_AT_CLOSE ? () -> atClose.add(save) : save);
            }
        }

        @Override
        public void retire(String view) {
            if (flaw != Flaw.IGNORES_RETIRE) {
                atCommit.add(() -> positions.remove(view));
            }
        }

        @Override
        public void fail(String view, LockstepException cause) {
            if (flaw == Flaw.FORGETS_FAILED_VIEWS) {
                retire(view);
            }
        }

        @Override
        public void commit() {
            if (number != connections && flaw != Flaw.DOES_NOT_FENCE) {
                throw (flaw == Flaw.FENCES_AS_AN_OUTAGE ? ErrorCode.SINK_UNAVAILABLE : ErrorCode.SINK_FENCED)
                        .error("there is a newer connection");
            }
            atCommit.forEach(Runnable::run);
            atCommit.clear();
        }

        @Override
        public void close() {
            if (flaw == Flaw.COMMITS_AT_CLOSE) {
                commit();
            }
            atClose.forEach(Runnable::run);
        }
    }
}
