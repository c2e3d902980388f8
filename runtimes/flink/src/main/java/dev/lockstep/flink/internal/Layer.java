package dev.lockstep.flink.internal;

import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.stage.Stage;
import java.util.List;

/** The stages of all views that lie equally many exchanges from the tables. The tables themselves are layer 0. */
final class Layer extends RunOperator {
    private static final long serialVersionUID = 1;

    private final Job job;
    private final int number;
    private transient StagedFlow flow;
    private transient Exchange exchange;
    private transient Stages stages;
    private transient List<MirroredTable> tables;
    private transient int receivers;

    Layer(Job job, int number) {
        this.job = job;
        this.number = number;
    }

    @Override
    @Initializer
    public void open() throws Exception {
        super.open();
        flow = job.staged();
        receivers = number == flow.lastLayer() ? 1 : shards().subtasks();
        exchange = new Exchange(shards(), this::emit);
        stages = new Stages(flow, exchange, map("operators"), scratch());
        tables = number > 0
                ? List.of()
                : Lists.map(
                        flow.tables(),
                        table -> new MirroredTable(
                                table,
                                map("table " + table.number()),
                                shards(),
                                stages.outletOf(table.number()),
                                new TableFaults(flow, exchange)));
    }

    @Override
    boolean takes(int port) {
        return flow.endsAt(port, number);
    }

    @Override
    void process(Inbox.Run run) {
        exchange.begin(run.report());
        stages.begin(run.report());
        for (MergedRows events = run.rows(StagedFlow.EVENTS); events.advance(); ) {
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
