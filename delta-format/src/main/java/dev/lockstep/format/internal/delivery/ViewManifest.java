package dev.lockstep.format.internal.delivery;

import dev.lockstep.format.Manifest;
import dev.lockstep.format.Position;
import dev.lockstep.format.Repair;
import dev.lockstep.format.internal.delta.StoredManifest;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * A manifest as consumers see it.
 *
 * @param bookmark that of its {@link Position}
 */
public record ViewManifest(String view, StoredManifest stored, String bookmark) implements Manifest {
    @Override
    public UUID identity() {
        return stored.view();
    }

    @Override
    public long revision() {
        return stored.revision();
    }

    @Override
    public long version() {
        return stored.commit().version();
    }

    @Override
    public String source() {
        return stored.commit().source();
    }

    @Override
    public Optional<String> transaction() {
        return Optional.ofNullable(stored.commit().transaction());
    }

    @Override
    public Optional<Repair> repair() {
        return stored.repair();
    }

    @Override
    public Instant time() {
        return stored.commit().time();
    }

    @Override
    public Map<String, String> sources() {
        return stored.commit().positions();
    }

    @Override
    public long rows() {
        return stored.totals().rows();
    }

    @Override
    public String digest() {
        return stored.totals().digest().toString();
    }

    @Override
    public String chain() {
        return stored.totals().chain().toString();
    }

    @Override
    public Position position() {
        return new Position(identity(), revision(), chain(), bookmark);
    }

    @Override
    public String toString() {
        return view + " revision " + revision()
                + transaction().map(id -> ", transaction " + id).orElse("");
    }
}
