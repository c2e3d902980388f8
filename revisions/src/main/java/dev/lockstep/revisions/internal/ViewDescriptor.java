package dev.lockstep.revisions.internal;

import dev.lockstep.format.Repair;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.type.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * One identity of a view, and how its revisions map to versions: each version after the basis adds a revision, except that
 * all the versions of a repair add one between them. A repair is listed before any revision that it affects is published,
 * so a descriptor that was read after a head is right for every revision up to that head.
 *
 * @param schema the newest, which may be that of a repair that is not published yet. Rows are read with {@link #schemaAt}.
 * @param basis the version from which revisions are counted, which at first is that of revision 0. It is {@link #NO_BASIS}
 *     while a table that the view reads waits for its snapshot.
 * @param repairs in order. The last may be {@link #UNSETTLED}.
 * @param formerSchemas in order. They outlast their revisions, since a later revision may be read from an earlier image.
 */
public record ViewDescriptor(
        String name, UUID identity, Schema schema, long basis, List<Repair> repairs, List<FormerSchema> formerSchemas) {
    /** The columns that the view had up to a repair's revision, which is the first to have others. */
    public record FormerSchema(Schema schema, long replacedAt) {}

    public static final long NO_BASIS = 0;

    /** The last version of a repair that still waits for the right rows. */
    public static final long UNSETTLED = Long.MAX_VALUE;

    public ViewDescriptor {
        repairs = List.copyOf(repairs);
        formerSchemas = List.copyOf(formerSchemas);
    }

    public ViewDescriptor(String name, UUID identity, Schema schema, long basis) {
        this(name, identity, schema, basis, List.of(), List.of());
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
        return new ViewDescriptor(name, identity, schema, basis, newRepairs, formerSchemas);
    }

    /** The columns of a revision. */
    public Schema schemaAt(long revision) {
        int index = formerSchemas.size();
        while (index > 0 && formerSchemas.get(index - 1).replacedAt() > revision) {
            index--;
        }
        return index == formerSchemas.size() ? schema : formerSchemas.get(index).schema();
    }

    /** Present if a revision has other columns than the one before. */
    public Optional<ColumnChange> columnChangeAt(long revision) {
        for (FormerSchema former : formerSchemas) {
            if (former.replacedAt() == revision) {
                return Optional.of(new ColumnChange(former.schema(), schemaAt(revision)));
            }
        }
        return Optional.empty();
    }

    /** The same, but only for a conversion: a change of columns that gives rows other bytes or another order. */
    public Optional<ColumnChange> conversionAt(long revision) {
        return columnChangeAt(revision).filter(change -> !change.keepsEncoding());
    }

    /** Whether there is a conversion after one revision, up to and with another. */
    boolean convertsBetween(long after, long through) {
        for (FormerSchema former : formerSchemas) {
            long revision = former.replacedAt();
            if (revision > after
                    && revision <= through
                    && conversionAt(revision).isPresent()) {
                return true;
            }
        }
        return false;
    }

    /**
     * Gives these columns to the repair that stands for a version, and to all later revisions. None of those may be
     * published. A view with no basis has them from the start.
     */
    public ViewDescriptor withSchemaFrom(long version, Schema newSchema) {
        long revision = hasBasis() ? revisionAt(version - 1) + 1 : 0;
        List<FormerSchema> formers = new ArrayList<>(formerSchemas);
        formers.removeIf(former -> former.replacedAt() >= revision);
        if (revision > 0 && !schemaAt(revision - 1).equals(newSchema)) {
            formers.add(new FormerSchema(schemaAt(revision - 1), revision));
        }
        return new ViewDescriptor(name, identity, newSchema, basis, repairs, formers);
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
                        .toList(),
                formerSchemas);
    }

    /**
     * Without the schemas that only the revisions before one had. No image before that one may be left. The last of them stays,
     * so that a reader that is still among those revisions learns that the columns have changed since.
     */
    public ViewDescriptor withoutSchemasBefore(long revision) {
        long spent = formerSchemas.stream()
                .filter(former -> former.replacedAt() <= revision)
                .count();
        List<FormerSchema> kept =
                formerSchemas.stream().skip(Math.max(0, spent - 1)).toList();
        return new ViewDescriptor(name, identity, schema, basis, repairs, kept);
    }

    void write(ByteSink out) {
        SchemaCodec.write(schema, out.putString(name).putUuid(identity));
        out.putUnsigned(basis)
                .putList(
                        repairs,
                        repair -> out.putString(repair.cause())
                                .putUnsigned(repair.firstVersion())
                                .putUnsigned(repair.lastVersion()));
        out.putList(formerSchemas, former -> {
            SchemaCodec.write(former.schema(), out);
            out.putUnsigned(former.replacedAt());
        });
    }

    static ViewDescriptor read(ByteSource in, int format) {
        return new ViewDescriptor(
                in.getString(),
                in.getUuid(),
                SchemaCodec.readSchema(in),
                in.getUnsigned(),
                format == 1
                        ? List.of()
                        : in.getList(() -> new Repair(in.getString(), in.getUnsigned(), in.getUnsigned())),
                format < 4
                        ? List.of()
                        : in.getList(() -> new FormerSchema(SchemaCodec.readSchema(in), in.getUnsigned())));
    }
}
