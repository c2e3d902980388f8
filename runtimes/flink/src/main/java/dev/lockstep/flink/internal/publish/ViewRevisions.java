package dev.lockstep.flink.internal.publish;

import dev.lockstep.flink.internal.exchange.EndOfRun;
import dev.lockstep.flink.internal.exchange.Inbox;
import dev.lockstep.flink.internal.exchange.PortRows;
import dev.lockstep.flink.internal.job.JobSpec;
import dev.lockstep.flink.internal.job.StagedFlow;
import dev.lockstep.flink.internal.state.KeyedMap;
import dev.lockstep.flink.internal.state.ShardedMap;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.Consolidator;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.delta.RevisionAssembler;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.ErrorCodec;
import dev.lockstep.transaction.internal.kv.Entry;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * Turns one view's rows and errors into its revisions: paired, ordered and summed up as in the embedded engine.
 *
 * <p>State: its totals, and the net rows and errors of a version that has come only in part.
 */
final class ViewRevisions {
    private static final long CONSOLIDATOR_BYTES = 16 << 20;

    /** What all views share. Each keeps its entries under a key of its own. */
    record Stores(KeyedMap totals, KeyedMap rows, KeyedMap faults, Path scratch) {}

    private final StagedFlow.View view;
    private final List<ViewRevisions> parents;
    private final KeyedMap savedTotals;
    private final KeyedMap openRows;
    private final KeyedMap openFaults;
    private final Consolidator delta;
    private final RevisionAssembler assembler;
    private final Outbox outbox;
    private boolean hasFailed;
    private boolean mayHaveOpenEntries = true;

    ViewRevisions(StagedFlow.View view, List<ViewRevisions> parents, Stores stores, Outbox outbox) {
        this.outbox = outbox;
        this.view = view;
        this.parents = parents;
        this.savedTotals = stores.totals();
        this.openRows = stores.rows();
        this.openFaults = stores.faults();
        this.delta = new Consolidator(view.schema(), stores.scratch(), CONSOLIDATOR_BYTES);
        byte[] stored = savedTotals.get(view.number(), ShardedMap.NO_KEY);
        Totals totals = Totals.NONE;
        if (stored != null) {
            ByteSource in = new ByteSource(stored);
            hasFailed = in.getByte() == 1;
            totals = Totals.read(in);
        }
        this.assembler = new RevisionAssembler(totals, outbox::change);
    }

    /** Adds the view's revision for a commit to the outbox, or its failure. Its parents have added theirs. */
    void complete(Commit commit, Inbox.Run run) {
        if (hasFailed) {
            return;
        }
        long revision = commit.version() - EndOfRun.BASIS;
        keepFaults(run, commit.version());
        Optional<LockstepException> failure = failure();
        if (failure.isPresent()) {
            hasFailed = true;
            LockstepException error = failure.get()
                    .with(Fact.VIEW, view.name())
                    .with(Fact.REVISION, revision)
                    .with(Fact.TRANSACTION, commit.transaction());
            JobSpec.notice("view " + view.name() + " failed at revision " + revision + ": " + error.plainMessage());
            outbox.failure(view.number(), error);
        } else {
            gatherRows(run, commit.version());
            addRevision(revision);
        }
        if (mayHaveOpenEntries) {
            openRows.clear(view.number());
            openFaults.clear(view.number());
            mayHaveOpenEntries = false;
        }
    }

    private Optional<LockstepException> failure() {
        for (ViewRevisions parent : parents) {
            if (parent.hasFailed) {
                return Optional.of(ErrorCode.PARENT_FAILED.error(
                        "the view " + parent.view.name() + ", which this one reads, has failed"));
            }
        }
        Entry first = null;
        for (Iterator<Entry> faults = entries(openFaults); faults.hasNext(); ) {
            Entry fault = faults.next();
            first = first == null || Arrays.compareUnsigned(fault.key(), first.key()) < 0 ? fault : first;
        }
        return Optional.ofNullable(first).map(fault -> {
            ByteSource value = new ByteSource(fault.value());
            value.getSigned();
            return ErrorCodec.read(value);
        });
    }

    private Iterator<Entry> entries(KeyedMap open) {
        return mayHaveOpenEntries ? open.entries(view.number()) : Collections.emptyIterator();
    }

    private void gatherRows(Inbox.Run run, long version) {
        entries(openRows).forEachRemaining(row -> delta.add(row.key(), new ByteSource(row.value()).getSigned()));
        for (PortRows rows = run.rows(view.resultPort()); rows.advanceThrough(version); ) {
            delta.add(rows.row(), rows.weight());
        }
    }

    private void addRevision(long revision) {
        Digest follows = assembler.totals().chain();
        long count = assembler.append(revision, delta.delta());
        delta.clear();
        outbox.revision(new Outbox.Revision(view.number(), count, assembler.totals(), follows));
    }

    /** Keeps what is left of a run, which is a part of the next version. */
    void keepOpenPart(Inbox.Run run) {
        if (!hasFailed) {
            keepFaults(run, Long.MAX_VALUE);
            for (PortRows rows = run.rows(view.resultPort()); rows.advance(); ) {
                net(openRows, rows.row(), rows.weight(), ShardedMap.NO_KEY);
            }
        }
    }

    private void keepFaults(Inbox.Run run, long through) {
        for (PortRows faults = run.rows(view.faultPort()); faults.advanceThrough(through); ) {
            ByteSource fault = new ByteSource(faults.row());
            net(openFaults, fault.getBytes(), faults.weight(), fault.getRemaining());
        }
    }

    private void net(KeyedMap open, byte[] key, long weight, byte[] detail) {
        mayHaveOpenEntries = true;
        byte[] known = open.get(view.number(), key);
        long sum = Math.addExact(weight, known == null ? 0 : new ByteSource(known).getSigned());
        if (sum == 0) {
            open.remove(view.number(), key);
        } else {
            open.put(
                    view.number(),
                    key,
                    new ByteSink().putSigned(sum).putRaw(detail).take());
        }
    }

    void save() {
        ByteSink out = new ByteSink().putByte(hasFailed ? 1 : 0);
        assembler.totals().write(out);
        savedTotals.put(view.number(), ShardedMap.NO_KEY, out.take());
    }
}
