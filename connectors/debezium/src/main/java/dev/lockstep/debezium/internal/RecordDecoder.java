package dev.lockstep.debezium.internal;

import dev.lockstep.format.internal.type.Relation;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;

/** Turns the row images of Debezium's records into one table's rows. */
final class RecordDecoder {
    private final Relation table;
    private List<Field> fields = List.of();
    private RowAligner aligner;

    RecordDecoder(Relation table) {
        this.table = table;
        this.aligner = new RowAligner(table, List.of());
    }

    byte[] decode(Struct image) {
        // Records share their fields until the table is altered, so this nearly always compares references.
        if (!fields.equals(image.schema().fields())) {
            aligner = new RowAligner(
                    table,
                    image.schema().fields().stream()
                            .map(CellConverter::columnOf)
                            .toList());
        }
        fields = image.schema().fields();
        byte[][] cells = new byte[fields.size()][];
        for (int i = 0; i < cells.length; i++) {
            // A plain get would answer a null with the column's default.
            cells[i] = (byte[]) image.getWithoutDefault(fields.get(i).name());
        }
        return aligner.align(cells);
    }
}
