package dev.lockstep.flink.internal.compute;

import static java.util.Objects.requireNonNull;

import dev.lockstep.flink.internal.exchange.EndOfRun;
import dev.lockstep.flink.internal.exchange.Inbox;
import dev.lockstep.flink.internal.exchange.ParcelWriter;
import dev.lockstep.flink.internal.exchange.ShardRouter;
import dev.lockstep.flink.internal.job.StagedFlow;
import dev.lockstep.flink.internal.job.StagedFlow.Inlet;
import dev.lockstep.flink.internal.state.PagedState;
import dev.lockstep.flink.internal.state.ShardedMap;
import dev.lockstep.flink.internal.state.Shards;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ErrorCodec;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.operators.internal.Dataflow;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.stage.Stage;
import dev.lockstep.plan.internal.stage.Stage.Spread;
import dev.lockstep.transaction.internal.FlowTransaction;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** Runs the embedded engine's operators on one subtask's rows, and sends what they give to whatever it feeds. */
final class StageRunner {
    private static final long PENDING_BYTES = 16 << 20;
    private static final long PAGE_CACHE_BYTES = 16 << 20;
    private static final int WAITING_BYTES = 256 << 10;
    private static final int CHANGE_OVERHEAD_BYTES = 64;

    /** Takes the changes of a table or stage, in version order. */
    @FunctionalInterface
    interface Outlet {
        void add(Change change, long version);
    }

    private final StagedFlow flow;
    private final ParcelWriter exchange;
    private final ShardedMap pages;
    private final Path scratch;
    private final Map<Integer, Outlet> outlets = new HashMap<>();
    private final SortedMap<Integer, InPlace> inPlace = new TreeMap<>();
    private long firstVersion;

    StageRunner(StagedFlow flow, ParcelWriter exchange, ShardedMap pages, Path scratch) {
        this.flow = flow;
        this.exchange = exchange;
        this.pages = pages;
        this.scratch = scratch;
        flow.stages().stream()
                .filter(stage -> stage.spread() == Spread.IN_PLACE)
                .forEach(stage -> inPlace.put(stage.number(), new InPlace(stage)));
    }

    void begin(EndOfRun report) {
        firstVersion = report.first();
    }

    /** Runs a stage that lies behind an exchange, if the run has anything for it here. */
    void run(Stage stage, Inbox.Run run, Shards shards) {
        List<Inlet> inlets = flow.inletsOf(stage);
        boolean starts =
                run.report().run() == 0 && stage.spread() == Spread.SINGLE && shards.owns(Shards.holding(stage));
        if (starts || inlets.stream().anyMatch(inlet -> run.has(inlet.port()))) {
            Map<RelationName, VersionedChanges> inputs = new HashMap<>();
            inlets.forEach(inlet -> inputs.put(inlet.input().relation().name(), run.rows(inlet.port())));
            compute(
                    stage,
                    relation -> requireNonNull(inputs.get(relation.name())),
                    starts ? OptionalLong.of(EndOfRun.BASIS) : OptionalLong.empty());
        }
    }

    /** Runs the stateless stages on the rows that still wait for them. */
    void finish() {
        inPlace.values().forEach(InPlace::run);
    }

    private void compute(Stage stage, Dataflow.Inputs inputs, OptionalLong basis) {
        PagedState state = new PagedState(
                pages,
                partition -> stage.spread() == Spread.SINGLE ? Shards.holding(stage) : Shards.holding(partition),
                PAGE_CACHE_BYTES);
        Results results =
                new Results(outletOf(stage.number()), flow.viewOf(stage).faultPort());
        try (FlowTransaction transaction = FlowTransaction.over(state, stage.number(), scratch, PENDING_BYTES)) {
            Dataflow.contribute(stage.plan(), transaction, inputs, basis, results);
            transaction.commit();
            state.flush();
        } catch (LockstepException e) {
            if (e.code().errorClass() == ErrorClass.UNAVAILABLE) {
                throw e;
            }
            results.failView(e);
        } catch (FlinkRuntimeException e) {
            throw e;
        } catch (RuntimeException e) {
            results.failView(LockstepException.ofBug(e));
        }
    }

    Outlet outletOf(int feed) {
        return outlets.computeIfAbsent(feed, unused -> {
            List<Outlet> all = Lists.concat(
                    Lists.map(flow.inletsFedBy(feed), this::into), Lists.map(flow.viewsFedBy(feed), this::into));
            return (change, version) -> all.forEach(outlet -> outlet.add(change, version));
        });
    }

    private Outlet into(StagedFlow.View view) {
        return (change, version) -> exchange.toPublisher(view.resultPort(), rowOf(change), version, weightOf(change));
    }

    private Outlet into(Inlet inlet) {
        if (inlet.stage().spread() == Spread.IN_PLACE) {
            return requireNonNull(inPlace.get(inlet.stage().number()));
        }
        ShardRouter route = new ShardRouter(inlet.stage(), inlet.input());
        return (change, version) -> {
            byte[] row = route.complete(rowOf(change));
            exchange.toShard(route.shardOf(row), inlet.port(), row, version, weightOf(change));
        };
    }

    /** The one row of a change. Changes with two rows come only from tables, and go only to scans. */
    private static byte[] rowOf(Change change) {
        return requireNonNull(change.after() == null ? change.before() : change.after());
    }

    private static long weightOf(Change change) {
        return change.after() == null ? -change.copies() : change.copies();
    }

    private final class Results implements Dataflow.Share {
        private final Outlet rows;
        private final int faultPort;

        Results(Outlet rows, int faultPort) {
            this.rows = rows;
            this.faultPort = faultPort;
        }

        @Override
        public void row(byte[] row, long version, long weight) {
            if (weight != 0) {
                rows.add(Change.of(row, weight), version);
            }
        }

        @Override
        public void fault(byte[] identity, LockstepException error, long version, long weight) {
            byte[] fault =
                    ErrorCodec.write(error, new ByteSink().putBytes(identity)).take();
            exchange.toPublisher(faultPort, fault, version, weight);
        }

        /**
         * Fails the view before this run, since an exception from an operator names no version. Unlike an error row,
         * it never cancels.
         */
        void failView(LockstepException error) {
            fault(ShardedMap.NO_KEY, error, firstVersion, 1);
        }
    }

    /** Gathers a batch for a stage without state. */
    private final class InPlace implements Outlet {
        private final Stage stage;
        private final Queue<Waiting> waiting = new ArrayDeque<>();
        private long lastVersion;
        private long bytes;

        private record Waiting(Change change, long version) {}

        InPlace(Stage stage) {
            this.stage = stage;
        }

        @Override
        public void add(Change change, long version) {
            if (version < lastVersion || bytes >= WAITING_BYTES) {
                run();
            }
            waiting.add(new Waiting(change, version));
            lastVersion = version;
            bytes += change.bytes() + CHANGE_OVERHEAD_BYTES;
        }

        void run() {
            if (!waiting.isEmpty()) {
                compute(stage, relation -> changes(), OptionalLong.empty());
                waiting.clear();
                bytes = 0;
            }
        }

        private VersionedChanges changes() {
            return new VersionedChanges() {
                private long version;

                @Override
                public @Nullable Change next() {
                    Waiting next = waiting.poll();
                    version = next == null ? version : next.version;
                    return next == null ? null : next.change;
                }

                @Override
                public long version() {
                    return version;
                }
            };
        }
    }
}
