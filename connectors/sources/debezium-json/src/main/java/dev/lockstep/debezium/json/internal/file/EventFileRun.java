package dev.lockstep.debezium.json.internal.file;

import dev.lockstep.debezium.json.internal.capture.BatchingWriter;
import dev.lockstep.debezium.json.internal.capture.DistinctNotices;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.file.RecordSplitter.Outcome;
import dev.lockstep.debezium.json.internal.input.ByteInput;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceMonitor;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One run over an input. It reads up to the store's position, takes a snapshot of any wanted tables on the way, and follows
 * the input from there. When a table is wanted later, it discards the open transaction and starts again.
 */
public final class EventFileRun {
    /** During a backlog, the store is asked for wanted tables only once in so many records, to keep that off the fast path. */
    private static final int RECORDS_PER_CHECK = 256;

    private static final int RECORDS_PER_REPORT = 4096;

    private final String name;
    private final ByteInput input;
    private final ConnectorSettings settings;
    private final SourceContext context;
    private final BooleanSupplier stopped;
    private final Notices notices;
    private final DebeziumEvent event = new DebeziumEvent();
    private final Backoff backoff = new Backoff();

    /** The wanted tables whose rows the input so far cannot give. They wait for the connector's next snapshot. */
    private final Set<Integer> held = new HashSet<>();

    public EventFileRun(
            String name,
            ByteInput input,
            ConnectorSettings settings,
            SourceContext context,
            BooleanSupplier stopped,
            Notices notices) {
        this.settings = settings;
        this.name = name;
        this.input = input;
        this.context = context;
        this.stopped = stopped;
        this.notices = new DistinctNotices(notices);
    }

    public void run(boolean untilIdle) throws IOException {
        while (pass(new RecordSplitter(input, untilIdle))) {
            context.writer().discard();
            context.writer().flush();
        }
    }

    /** Tells whether the input must be read again. */
    private boolean pass(RecordSplitter records) throws IOException {
        try {
            boolean rereads = context.store().position().isPresent()
                    && !context.store().wanted().isEmpty();
            if (rereads) {
                snapshotWanted(records);
            } else {
                records.resumeAfter(position().location());
            }
            BatchingWriter out = BatchingWriter.pipelined(context, this::addLine);
            return out.during(() -> {
                TransactionGrouper grouper = new TransactionGrouper(out, position(), held, settings, notices);
                if (rereads && !records.isCatchingUp()) {
                    grouper.resumeAfter(event);
                }
                return follow(records, grouper, out);
            });
        } catch (LockstepException e) {
            if (e.code() == ErrorCode.CONNECTOR_SETUP) {
                throw e.with(Fact.FILE, name);
            }
            addLine(e, records.line());
            throw e;
        }
    }

    /** An error of the store itself, such as a full disk, has nothing to do with any line. */
    private void addLine(LockstepException error, @Nullable Long line) {
        if (error.code().facts().contains(Fact.LINE)) {
            error.with(Fact.FILE, name).with(Fact.LINE, line);
        }
    }

    private EventFilePosition position() {
        return context.store().position().map(EventFilePosition::parse).orElseGet(EventFilePosition::beginning);
    }

    private void snapshotWanted(RecordSplitter records) throws IOException {
        EventFilePosition position = position();
        records.rereadThrough(position.location());
        report();
        try (EventFileBackfill snapshot = new EventFileBackfill(context, position, settings, name)) {
            while (records.isCatchingUp() && !stopped.getAsBoolean()) {
                if (records.next(event) == Outcome.KNOWN_RECORD) {
                    snapshot.accept(event, records.location().line());
                    backoff.reset();
                } else {
                    input.await(backoff.nextMillis());
                }
            }
            snapshot.finish(stopped);
            held.clear();
            if (held.addAll(snapshot.held())) {
                notices.warn(TransactionGrouper.HELD);
            }
        }
        context.writer().flush();
    }

    private boolean follow(RecordSplitter records, TransactionGrouper grouper, BatchingWriter out) throws IOException {
        for (long count = 1; !stopped.getAsBoolean(); count++) {
            Outcome outcome = records.next(event);
            if (outcome == Outcome.NOTHING_YET || outcome == Outcome.END || count % RECORDS_PER_REPORT == 1) {
                report();
            }
            switch (outcome) {
                case RECORD -> {
                    out.mark(records.location().line());
                    grouper.accept(event, records.location());
                    backoff.reset();
                }
                case KNOWN_RECORD -> {
                    if (!records.isCatchingUp()) {
                        grouper.resumeAfter(event);
                    }
                    backoff.reset();
                }
                case NOTHING_YET -> waitForInput(grouper, out);
                case END -> {
                    grouper.endOfInput();
                    return mustReadAgain(grouper, out);
                }
            }
            if ((outcome == Outcome.NOTHING_YET || count % RECORDS_PER_CHECK == 0) && mustReadAgain(grouper, out)) {
                return true;
            }
        }
        return false;
    }

    private void report() throws IOException {
        SourceMonitor monitor = context.monitor();
        monitor.up();
        input.remaining().ifPresent(bytes -> monitor.backlog(bytes, SourceMonitor.Unit.BYTES));
    }

    private void waitForInput(TransactionGrouper grouper, BatchingWriter out) {
        out.writer().flush();
        if (backoff.isLongest()) {
            grouper.explainWait();
        }
        input.await(backoff.nextMillis());
    }

    /** Tells whether a table is wanted. A stream cannot be read again, so there such a table is refused. */
    private boolean mustReadAgain(TransactionGrouper grouper, BatchingWriter out) {
        if (!grouper.isPastSnapshot()) {
            return false;
        }
        List<TypedTable> wanted = out.wanted().stream()
                .filter(table -> !held.contains(table.number()))
                .toList();
        if (input.isFile()) {
            return !wanted.isEmpty();
        }
        wanted.forEach(table -> out.reporter().cannotSnapshot(table, cannotReadAgain(table)));
        return false;
    }

    private LockstepException cannotReadAgain(TypedTable table) {
        return ErrorCode.TABLE_NOT_CAPTURED
                .error("the earlier events of " + table.name() + " have gone by, and " + name
                        + " cannot be read again; stop the run, and rebuild the view with the stream from its first"
                        + " event as the source")
                .with(Fact.TABLE, table.name());
    }

    /** Pauses that grow while the input is quiet. The longest bounds how late a stop or an append is seen. */
    private static final class Backoff {
        private static final long LONGEST_MILLIS = 128;

        private long millis = 1;

        void reset() {
            millis = 1;
        }

        boolean isLongest() {
            return millis == LONGEST_MILLIS;
        }

        long nextMillis() {
            millis = Math.min(millis * 2, LONGEST_MILLIS);
            return millis;
        }
    }
}
