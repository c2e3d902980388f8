package dev.lockstep.core.internal;

import dev.lockstep.format.internal.file.Document;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.revisions.internal.ViewDescriptor;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** What a store captures and maintains. A table's number is its index, and a view comes after those that it reads. */
record StoreCatalog(UUID storeId, List<Relation> tables, List<StoredView> views) {
    static StoreCatalog empty(UUID storeId) {
        return new StoreCatalog(storeId, List.of(), List.of());
    }

    static Document fileIn(Path folder) {
        return new Document(folder.resolve("catalog"), FileKind.CATALOG);
    }

    static Optional<StoreCatalog> read(Path folder) {
        return fileIn(folder)
                .read()
                .map(in -> new StoreCatalog(
                        in.getUuid(), in.getList(() -> readRelation(in)), in.getList(() -> readView(in))));
    }

    void write(Path folder) {
        ByteSink out = new ByteSink().putUuid(storeId);
        out.putList(tables, table -> write(table, out));
        fileIn(folder).write(out.putList(views, view -> write(view, out)));
    }

    private static void write(StoredView view, ByteSink out) {
        view.descriptor().write(out.putUnsigned(view.owner()));
        out.putString(view.sql()).putList(view.bindings().entrySet(), binding -> {
            SchemaCodec.write(binding.getKey(), out);
            write(binding.getValue(), out);
        });
    }

    private static StoredView readView(ByteSource in) {
        StoredView view = new StoredView(in.getCount(), ViewDescriptor.read(in), in.getString(), new LinkedHashMap<>());
        for (int bindings = in.getCount(); bindings > 0; bindings--) {
            view.bindings().put(SchemaCodec.readName(in), readRelation(in));
        }
        return view;
    }

    private static void write(Relation relation, ByteSink out) {
        SchemaCodec.write(relation.name(), out);
        SchemaCodec.write(relation.schema(), out);
    }

    private static Relation readRelation(ByteSource in) {
        return new Relation(SchemaCodec.readName(in), SchemaCodec.readSchema(in));
    }
}
