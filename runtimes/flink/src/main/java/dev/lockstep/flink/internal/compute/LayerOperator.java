package dev.lockstep.flink.internal.compute;

import dev.lockstep.flink.internal.exchange.Inbox;
import dev.lockstep.flink.internal.exchange.ParcelWriter;
import dev.lockstep.flink.internal.exchange.PortRows;
import dev.lockstep.flink.internal.exchange.RunOperator;
import dev.lockstep.flink.internal.job.Initializer;
import dev.lockstep.flink.internal.job.JobSpec;
import dev.lockstep.flink.internal.job.StagedFlow;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.stage.Stage;
import java.util.List;

/**
 * Runs one layer: the stages of all views that are the same number of exchanges away from the tables. The tables
 * themselves are layer 0.
 */
public final class LayerOperator extends RunOperator {
    private static final long serialVersionUID = 1;

    private final JobSpec job;
    private final int number;
    private transient StagedFlow flow;
    private transient ParcelWriter exchange;
    private transient StageRunner stages;
    private transient List<TableShard> tables;
    private transient int receivers;

    public LayerOperator(JobSpec job, int number) {
        this.job = job;
        this.number = number;
    }

    @Override
    @Initializer
    public void open() throws Exception {
        super.open();
        flow = job.staged();
        receivers = number == flow.lastLayer() ? 1 : shards().subtasks();
        exchange = new ParcelWriter(shards(), this::emit);
        stages = new StageRunner(flow, exchange, map("operators"), scratch());
        tables = number > 0
                ? List.of()
                : Lists.map(
                        flow.tables(),
                        table -> new TableShard(
                                table,
                                map("table " + table.number()),
                                shards(),
                                stages.outletOf(table.number()),
                                new TableFaults(flow, exchange)));
    }

    @Override
    protected boolean takes(int port) {
        return flow.endsAt(port, number);
    }

    @Override
    protected void process(Inbox.Run run) {
        exchange.begin(run.report());
        stages.begin(run.report());
        for (PortRows events = run.rows(StagedFlow.EVENTS); events.advance(); ) {
            TableEvent event = TableEvent.decode(events.row());
            tables.get(event.table()).apply(event, events.version());
        }
        for (Stage stage : flow.stages()) {
            if (stage.layer() == number && stage.spread() != Stage.Spread.IN_PLACE) {
                stages.run(stage, run, shards());
            }
        }
        stages.finish();
        exchange.end(run.report(), shards().subtasks(), receivers);
    }
}
