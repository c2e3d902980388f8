package dev.lockstep.flink.internal.publish;

import dev.lockstep.flink.internal.exchange.Inbox;
import dev.lockstep.flink.internal.exchange.PortRows;
import dev.lockstep.flink.internal.exchange.RunOperator;
import dev.lockstep.flink.internal.job.Initializer;
import dev.lockstep.flink.internal.job.JobSpec;
import dev.lockstep.flink.internal.job.RestartPolicy;
import dev.lockstep.flink.internal.job.StagedFlow;
import dev.lockstep.flink.internal.state.KeyedMap;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.plan.internal.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.runtime.state.StateSnapshotContext;

/**
 * Makes revisions of what the layers give, and publishes them once a checkpoint holds them. The topics' last manifests say what
 * is published, so whatever comes again after a recovery is passed over.
 */
public final class Publisher extends RunOperator {
    private static final long serialVersionUID = 1;

    private final JobSpec job;
    private transient List<ViewRevisions> views;
    private transient Outbox outbox;
    private transient Delivery delivery;

    /** For each checkpoint under way, where the outbox ended. */
    private transient NavigableMap<Long, Long> ends;

    public Publisher(JobSpec job) {
        this.job = job;
    }

    @Override
    @Initializer
    public void open() throws Exception {
        super.open();
        List<StagedFlow.View> planned = job.staged().views();
        ViewRevisions.Stores stores = new ViewRevisions.Stores(
                mapByView("standings"), mapByView("open rows"), mapByView("open faults"), scratch());
        outbox = new Outbox(map("outbox"));
        views = new ArrayList<>();
        for (StagedFlow.View view : planned) {
            views.add(new ViewRevisions(view, Lists.pick(views, view.parents()), stores, outbox));
        }
        ends = new TreeMap<>();
        delivery = new Delivery(planned, outbox.store(), job.destination().sink(), scratch());
    }

    /** The only subtask owns every key, so each view can have one. */
    private KeyedMap mapByView(String name) {
        return new KeyedMap(name, getRuntimeContext(), view -> true, this::setCurrentKey);
    }

    @Override
    protected boolean takes(int port) {
        return true;
    }

    @Override
    protected void process(Inbox.Run run) {
        for (PortRows commits = run.rows(StagedFlow.COMMITS); commits.advance(); ) {
            Commit commit = Commit.decode(commits.row());
            outbox.commit(commits.row());
            views.forEach(view -> view.complete(commit, run));
        }
        views.forEach(view -> view.keepOpenPart(run));
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        views.forEach(ViewRevisions::save);
        ends.put(context.getCheckpointId(), outbox.seal());
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        super.notifyCheckpointComplete(checkpoint);
        Map.Entry<Long, Long> covered = ends.floorEntry(checkpoint);
        if (covered != null) {
            ends.headMap(checkpoint, true).clear();
            RestartPolicy.guard(() -> outbox.deliver(covered.getValue(), delivery));
        }
    }

    @Override
    public void close() throws Exception {
        try (Delivery unused = delivery) {
            super.close();
        }
    }
}
