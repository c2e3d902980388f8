package dev.lockstep.spi.internal.source;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Caveat;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.spi.source.Table;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** To be deleted with Ingest. */
final class IngestOverContext implements Ingest {
    private static final Relation ANY = new Relation(RelationName.of(""), new Schema(List.of(), Optional.empty()));
    private final SourceContext c;
    private final EncodedBatch b = new EncodedBatch();

    IngestOverContext(SourceContext c) {
        this.c = c;
    }

    private static Table t(int number) {
        return SourceTable.of(number, ANY);
    }

    private void send() {
        try {
            c.writer().write(b);
        } finally {
            b.clear();
        }
    }

    @Override
    public SourceMonitor monitor() {
        return c.monitor();
    }

    @Override
    public Optional<String> position() {
        return c.store().position();
    }

    @Override
    public List<SourceTable> tables() {
        return SourceTable.all(c.store().followed());
    }

    @Override
    public List<SourceTable> wanted() {
        return SourceTable.all(c.store().wanted());
    }

    @Override
    public List<SourceTable> former() {
        return SourceTable.all(c.store().former());
    }

    @Override
    public boolean isRead(int t, String column) {
        return c.store().isRead(t(t), column);
    }

    @Override
    public UUID storeId() {
        return c.store().storeId();
    }

    @Override
    public Path scratch() {
        return c.store().scratch();
    }

    @Override
    public List<Caveat> caveats(int t) {
        return StoreDetails.of(c.store()).caveats(t(t));
    }

    @Override
    public Map<Long, Long> countByPartition(int t) {
        return StoreDetails.of(c.store()).countByPartition(t(t));
    }

    @Override
    public void flush() {
        c.writer().flush();
    }

    @Override
    public void discard() {
        c.writer().discard();
    }

    @Override
    public void beginSnapshot(List<SourceTable> t) {
        c.writer().beginSnapshot(t);
    }

    @Override
    public void commitSnapshot(Instant t, String p) {
        c.writer().commitSnapshot(t, p);
    }

    @Override
    public void alter(int t, Set<String> x, String d) {
        c.reporter().columnsChanged(t(t), x, d);
    }

    @Override
    public void note(int t, String o) {
        c.reporter().originChanged(t(t), o);
    }

    @Override
    public void repair(int t, String x) {
        c.reporter().needsRepair(t(t), x);
    }

    @Override
    public void lose(int t, LockstepException x) {
        c.reporter().lost(t(t), x);
    }

    @Override
    public void refuse(int t, LockstepException x) {
        c.reporter().cannotSnapshot(t(t), x);
    }

    @Override
    public void insert(int t, byte[] r) {
        b.insertRow(t(t), r);
        send();
    }

    @Override
    public void update(int t, byte @Nullable [] x, byte[] a) {
        b.updateRow(t(t), x, a);
        send();
    }

    @Override
    public void delete(int t, byte[] x) {
        b.deleteRow(t(t), x);
        send();
    }

    @Override
    public void exchange(int t, byte[] x, byte @Nullable [] a) {
        b.exchangeRow(t(t), x, a);
        send();
    }

    @Override
    public void truncate(int t) {
        b.truncate(t(t));
        send();
    }

    @Override
    public void truncate(int t, Set<Long> p) {
        b.truncatePartitions(t(t), p);
        send();
    }

    @Override
    public void commit(@Nullable String t, @Nullable Instant time, String p) {
        b.commit(t, time, p);
        send();
    }
}
