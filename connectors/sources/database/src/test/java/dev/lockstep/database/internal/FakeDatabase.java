package dev.lockstep.database.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * A database in memory, with a log in which the n-th transaction ends at the position n. A test makes it fail, or changes it
 * at a chosen moment, through the hooks.
 */
final class FakeDatabase implements Database<FakeDatabase.Event> {
    final List<String> calls = new CopyOnWriteArrayList<>();
    final List<String> warnings = new ArrayList<>();
    final StopSignal stop = new StopSignal();

    Runnable onConnect = () -> {};
    Runnable whenIdle = () -> {};
    Consumer<Event> beforeEvent = event -> {};
    /** These two run on the thread that copies. */
    IntConsumer beforeLateSnapshot = table -> {};

    Consumer<StopSignal> duringCopy = stop -> {};
    LateTable.Coverage coverage = LateTable.Coverage.COMPLETE;
    boolean mustStreamAfterSnapshot;
    boolean storesEveryPosition = true;
    Duration renameGracePeriod = Duration.ZERO;
    Duration outageLimit = Duration.ofMinutes(1);

    private final Map<Integer, Set<String>> tables = new HashMap<>();
    private final List<List<Event>> log = new CopyOnWriteArrayList<>();
    private FollowContext context;

    enum Kind {
        ROW,
        /** The column that {@code after} names has changed. */
        COLUMN,
        UNDECODABLE,
        /** Takes back the transaction's events so far. */
        ROLLBACK
    }

    record Event(Kind kind, int table, String before, String after) {
        static Event insert(int table, String row) {
            return new Event(Kind.ROW, table, null, row);
        }

        static Event delete(int table, String row) {
            return new Event(Kind.ROW, table, row, null);
        }

        static Event of(Kind kind, int table) {
            return new Event(kind, table, null, "c");
        }

        TableChange decode() {
            if (kind == Kind.UNDECODABLE) {
                throw ErrorCode.SCHEMA_CHANGED.error("undecodable");
            }
            return TableChange.of(
                    before == null ? null : before.getBytes(UTF_8), after == null ? null : after.getBytes(UTF_8));
        }
    }

    record Position(long ordinal) implements LogPosition {
        @Override
        public String text() {
            return Long.toUnsignedString(ordinal);
        }

        @Override
        public long ordinalOf(String stored) {
            return Long.parseUnsignedLong(stored);
        }
    }

    synchronized void commit(Event... events) {
        changeWithoutLog(events);
        log.add(List.of(events));
    }

    synchronized void changeWithoutLog(Event... events) {
        for (Event event : events) {
            if (event.kind == Kind.ROW) {
                rows(event.table).removeIf(row -> row.equals(event.before));
                Optional.ofNullable(event.after).ifPresent(rows(event.table)::add);
            }
        }
    }

    synchronized Set<String> rows(int table) {
        return tables.computeIfAbsent(table, unused -> new TreeSet<>());
    }

    void catchUp(FakeStore store) {
        run(store, true);
    }

    void run(FakeStore store, boolean untilIdle) {
        Notices notices = new Notices() {
            @Override
            public void accept(String sentence) {}

            @Override
            public void warn(String sentence) {
                warnings.add(sentence);
            }
        };
        context = new FollowContext(store, untilIdle, stop, notices, Duration.ofMinutes(1), outageLimit);
        new DatabaseFollower<>(this, context).run();
    }

    @Override
    public String address() {
        return "fake://db";
    }

    @Override
    public void reportDown(String cause) {
        calls.add("down");
    }

    @Override
    public boolean isAftermathOfOutage(LockstepException failure) {
        return failure.code() == ErrorCode.SLOT_BUSY;
    }

    @Override
    public boolean isLogLost(LockstepException failure) {
        return failure.code() == ErrorCode.SLOT_LOST;
    }

    @Override
    public boolean mustStreamAfterSnapshot() {
        return mustStreamAfterSnapshot;
    }

    @Override
    public Duration renameGracePeriod() {
        return renameGracePeriod;
    }

    @Override
    public DatabaseConnection<Event> connect() {
        onConnect.run();
        return new DatabaseConnection<>() {
            @Override
            public DatabaseSnapshot takeFirstSnapshot(List<TypedTable> wanted) {
                return snapshot(wanted);
            }

            @Override
            public void abandonFirstSnapshot() {
                calls.add("abandon");
            }

            @Override
            public ChangeLog<Event> openLog(String position, LateSnapshots<Event> lateSnapshots) {
                return new Log(Integer.parseInt(position), List.of(new Followed(), lateSnapshots));
            }

            @Override
            public void close() {}
        };
    }

    synchronized DatabaseSnapshot snapshot(List<TypedTable> wanted) {
        Position position = new Position(log.size());
        Map<Integer, List<String>> frozen = new HashMap<>();
        wanted.forEach(table -> frozen.put(table.number(), List.copyOf(rows(table.number()))));
        return new DatabaseSnapshot() {
            @Override
            public List<TypedTable> tables() {
                return wanted.stream().map(table -> table.withOrigin("copied")).toList();
            }

            @Override
            public LogPosition position() {
                return position;
            }

            @Override
            public Instant time() {
                return Instant.EPOCH;
            }

            @Override
            public void copy(TypedTable table, StopSignal copyStop, Consumer<byte[]> rows) {
                frozen.get(table.number()).forEach(row -> rows.accept(row.getBytes(UTF_8)));
                duringCopy.accept(copyStop);
            }

            @Override
            public void close() {
                calls.add("release");
            }
        };
    }

    private final class Log implements ChangeLog<Event> {
        private final List<TransactionListener<Event>> listeners;
        private int read;

        Log(int start, List<TransactionListener<Event>> listeners) {
            this.listeners = listeners;
            read = start;
        }

        @Override
        public LogPosition position() {
            return new Position(read);
        }

        @Override
        public boolean isCaughtUp() {
            return read == log.size();
        }

        @Override
        public ChangeStream openStream() {
            calls.add("stream from " + read);
            return new ChangeStream() {
                @Override
                public void poll(Runnable betweenTransactions) {
                    betweenTransactions.run();
                    if (read < log.size()) {
                        send(log.get(read));
                    } else {
                        whenIdle.run();
                        stop.pause(Duration.ofMillis(1));
                    }
                }

                @Override
                public void close() {}
            };
        }

        private void send(List<Event> transaction) {
            for (Event event : transaction) {
                beforeEvent.accept(event);
                if (event.kind == Kind.ROLLBACK) {
                    rewind();
                } else {
                    listeners.forEach(listener -> listener.accept(event));
                }
            }
            listeners.forEach(listener -> listener.commit("x" + read, Instant.EPOCH, new Position(read + 1L)));
            read++;
        }

        @Override
        public void rewind() {
            listeners.forEach(TransactionListener::discard);
        }

        @Override
        public LateTable<Event> lateTable(TypedTable wanted, Consumer<String> notices) {
            return new LateTable<>() {
                @Override
                public Coverage coverageAt(LogPosition position) {
                    return coverage;
                }

                @Override
                public DatabaseSnapshot takeSnapshot(StopSignal copyStop) {
                    beforeLateSnapshot.accept(wanted.number());
                    return snapshot(List.of(wanted));
                }

                @Override
                public void decode(Event event, Consumer<TableChange> changes) {
                    if (event.table == wanted.number() && event.kind == Kind.ROW) {
                        changes.accept(event.decode());
                    }
                }

                @Override
                public void verify(TypedTable copied, LogPosition snapshot) {}
            };
        }
    }

    private final class Followed extends FollowedTables<Event> {
        private List<TypedTable> followed = List.of();

        Followed() {
            super(FakeDatabase.this.context);
        }

        @Override
        protected void follow(List<TypedTable> now) {
            followed = now;
        }

        @Override
        protected void decode(Event event) {
            for (TypedTable table : followed) {
                if (table.number() == event.table && event.kind == Kind.COLUMN) {
                    attempt(table, () -> report(table, new ChangedColumns(Set.of(event.after), "")));
                } else if (table.number() == event.table) {
                    attempt(table, () -> write(table, event.decode()));
                }
            }
        }

        @Override
        protected boolean settle(TypedTable table, LockstepException failure, String transaction) {
            context.reporter().needsRepair(table, failure.code().name());
            return false;
        }

        @Override
        protected boolean storesEveryPosition() {
            return storesEveryPosition;
        }
    }
}
