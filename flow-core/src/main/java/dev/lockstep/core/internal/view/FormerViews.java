package dev.lockstep.core.internal.view;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.revisions.internal.RevisionWriter;
import dev.lockstep.revisions.internal.ViewHistory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** The open files of identities that a rebuild has replaced. Retention and backups still need them. */
final class FormerViews implements AutoCloseable {
    private final ViewContext engine;
    private final Map<UUID, RevisionWriter> open = new LinkedHashMap<>();

    FormerViews(ViewContext engine) {
        this.engine = engine;
    }

    void follow(StoreCatalog catalog) {
        Set<UUID> kept =
                catalog.formerViews().stream().map(StoredView::identity).collect(Collectors.toSet());
        for (UUID identity : List.copyOf(open.keySet())) {
            if (!kept.contains(identity)) {
                requireNonNull(open.remove(identity)).close();
            }
        }
        for (StoredView former : catalog.formerViews()) {
            open.computeIfAbsent(
                    former.identity(),
                    unused ->
                            RevisionWriter.openEnded(engine.revisions(), former.descriptor(), engine.imageResources()));
        }
    }

    ViewHistory history(StoredView former) {
        return requireNonNull(open.get(former.identity())).history();
    }

    @Override
    public void close() {
        Closer closer = new Closer();
        open.values().forEach(writer -> closer.add(writer::close));
        closer.close();
    }
}
