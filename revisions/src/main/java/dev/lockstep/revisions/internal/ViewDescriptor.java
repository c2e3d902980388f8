package dev.lockstep.revisions.internal;

import dev.lockstep.format.Repair;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.type.Schema;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * One identity of a view, and how its revisions map to versions: each version after the basis adds a revision, except that
 * all the versions of a repair add one between them. A repair is listed before any revision that it affects is published,
 * so a descriptor that was read after a head is right for every revision up to that head.
 *
 * @param basis the version from which revisions are counted, which at first is that of revision 0. It is {@link #NO_BASIS}
 *     while a table that the view reads waits for its snapshot.
 * @param repairs in order. The last may be {@link #UNSETTLED}.
 */
public record ViewDescriptor(String name, UUID identity, Schema schema, long basis, List<Repair> repairs) {
    public static final long NO_BASIS = 0;

    /** The last version of a repair that still waits for the right rows. */
    public static final long UNSETTLED = Long.MAX_VALUE;

    public ViewDescriptor {
        repairs = List.copyOf(repairs);
    }

    public ViewDescriptor(String name, UUID identity, Schema schema, long basis) {
        this(name, identity, schema, basis, List.of());
    }

    public boolean hasBasis() {
        return basis != NO_BASIS;
    }

    public long versionOf(long revision) {
        long version = basis + revision;
        for (Repair repair : repairs) {
            if (version >= repair.firstVersion()) {
                if (repair.lastVersion() == UNSETTLED) {
                    return UNSETTLED;
                }
                version += repair.lastVersion() - repair.firstVersion();
            }
        }
        return version;
    }

    /** The newest revision that is not after a version. */
    public long revisionAt(long version) {
        long revision = version - basis;
        for (Repair repair : repairs) {
            if (version >= repair.firstVersion()) {
                revision -= Math.min(version + 1, repair.lastVersion()) - repair.firstVersion();
            }
        }
        return revision;
    }

    /** The first repair that ends after a version. */
    public Optional<Repair> repairAfter(long version) {
        for (Repair repair : repairs) {
            if (repair.lastVersion() > version) {
                return Optional.of(repair);
            }
        }
        return Optional.empty();
    }

    /** The repair that stands for a version, or that is published at it. */
    public Optional<Repair> repairCovering(long version) {
        return repairAfter(version - 1).filter(repair -> repair.firstVersion() <= version);
    }

    /** The repair on account of which a version has no revision. */
    public Optional<Repair> repairSkipping(long version) {
        return repairAfter(version).filter(repair -> repair.firstVersion() <= version);
    }

    public ViewDescriptor withRepairs(List<Repair> newRepairs) {
        return new ViewDescriptor(name, identity, schema, basis, newRepairs);
    }

    /** Without the repairs before a revision. The basis moves, so that this and all later revisions keep their versions. */
    ViewDescriptor from(long revision) {
        long version = versionOf(revision);
        long skipped = repairs.stream()
                .filter(repair -> repair.lastVersion() < version)
                .mapToLong(repair -> repair.lastVersion() - repair.firstVersion())
                .sum();
        return new ViewDescriptor(
                name,
                identity,
                schema,
                basis + skipped,
                repairs.stream()
                        .filter(repair -> repair.lastVersion() >= version)
                        .toList());
    }

    void write(ByteSink out) {
        SchemaCodec.write(schema, out.putString(name).putUuid(identity));
        out.putUnsigned(basis)
                .putList(
                        repairs,
                        repair -> out.putString(repair.cause())
                                .putUnsigned(repair.firstVersion())
                                .putUnsigned(repair.lastVersion()));
    }

    static ViewDescriptor read(ByteSource in, int format) {
        return new ViewDescriptor(
                in.getString(),
                in.getUuid(),
                SchemaCodec.readSchema(in),
                in.getUnsigned(),
                format == 1
                        ? List.of()
                        : in.getList(() -> new Repair(in.getString(), in.getUnsigned(), in.getUnsigned())));
    }
}
