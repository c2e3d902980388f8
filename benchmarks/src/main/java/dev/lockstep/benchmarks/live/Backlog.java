package dev.lockstep.benchmarks.live;

import dev.lockstep.benchmarks.engine.LockstepStore;
import dev.lockstep.benchmarks.engine.Meter;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** How long Lockstep and an empty handler take over the same backlog in PostgreSQL, net of a backlog of one entry. */
public record Backlog(double lockstepSeconds, double handlerSeconds) {
    private static final int ROWS_PER_TRANSACTION = 4;

    public static Backlog measure(int transactions, LockstepStore store, Meter meter, String handlerClassPath)
            throws IOException {
        try (ScratchPostgres server = ScratchPostgres.start(Map.of())) {
            Ledger ledger = Ledger.create(server, handlerClassPath);
            List<String> lockstep = store.run(Ledger.FLOW, ledger.database().url(), "--until-idle");
            meter.measure(lockstep, store.folder());

            List<String> handler = ledger.attachHandler("first", 1, false);
            ledger.database().execute(Ledger.insertion("-1", "-1"));
            double ours = -meter.measure(lockstep, store.folder()).wallSeconds();
            double theirs = -meter.measure(handler, store.folder()).wallSeconds();

            handler = ledger.attachHandler("second", (long) transactions * ROWS_PER_TRANSACTION, false);
            String insertion =
                    Ledger.insertion("t * " + ROWS_PER_TRANSACTION, "(t + 1) * " + ROWS_PER_TRANSACTION + " - 1");
            ledger.database()
                    .execute("DO $$ BEGIN FOR t IN 0..%d LOOP %s; COMMIT; END LOOP; END $$"
                            .formatted(transactions - 1, insertion));
            ours += meter.measure(lockstep, store.folder()).wallSeconds();
            theirs += meter.measure(handler, store.folder()).wallSeconds();

            store.requireRevision(Ledger.VIEW, transactions + 1L);
            store.call("verify", "--source", ledger.database().url());
            return new Backlog(ours, theirs);
        }
    }
}
