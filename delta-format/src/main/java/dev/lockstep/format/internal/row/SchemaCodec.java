package dev.lockstep.format.internal.row;

import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.util.List;
import java.util.Optional;

/** Schemas, relation names and collations as stores keep them. */
public final class SchemaCodec {
    private SchemaCodec() {}

    public static void write(Schema schema, ByteSink out) {
        out.putList(schema.columns(), column -> {
            write(column.type(), out.putString(column.name()));
            out.putByte(column.nullable() ? 1 : 0);
        });
        out.putByte(schema.key().isPresent() ? 1 : 0);
        schema.key().ifPresent(key -> out.putList(key, index -> out.putUnsigned(index)));
    }

    public static Schema readSchema(ByteSource in) {
        List<Column> columns = in.getList(() -> new Column(in.getString(), readType(in), in.getByte() == 1));
        return new Schema(columns, in.getByte() == 1 ? Optional.of(in.getList(in::getCount)) : Optional.empty());
    }

    private static void write(Type type, ByteSink out) {
        out.putString(type.kind().name()).putString(type.name());
        out.putSigned(type.precision()).putSigned(type.scale());
        if (type.kind() == Kind.ENUM) {
            out.putList(type.labels(), out::putString);
        } else if (type.kind() == Kind.ARRAY) {
            write(type.element(), out);
        }
    }

    private static Type readType(ByteSource in) {
        Kind kind = Kind.valueOf(in.getString());
        return new Type(
                kind,
                in.getString(),
                (int) in.getSigned(),
                (int) in.getSigned(),
                kind == Kind.ENUM ? in.getList(in::getString) : List.of(),
                kind == Kind.ARRAY ? readType(in) : null);
    }

    public static void write(RelationName name, ByteSink out) {
        out.putOptionalString(name.schema()).putString(name.name());
    }

    public static RelationName readName(ByteSource in) {
        return new RelationName(in.getOptionalString(), in.getString());
    }

    public static void write(Collation collation, ByteSink out) {
        out.putString(collation.name())
                .putByte(collation.isDefault() ? 1 : 0)
                .putString(collation.provider().name());
        out.putString(collation.locale())
                .putString(collation.ctype())
                .putString(collation.rules())
                .putString(collation.version());
        out.putList(
                collation.answers().stream().toList(),
                answers -> out.putString(answers.sorted())
                        .putString(answers.cased())
                        .putOptionalString(answers.failure().orElse(null)));
    }

    public static Collation readCollation(ByteSource in) {
        return new Collation(
                in.getString(),
                in.getByte() == 1,
                Collation.Provider.valueOf(in.getString()),
                in.getString(),
                in.getString(),
                in.getString(),
                in.getString(),
                in.getOptional(() -> new Collation.Answers(
                        in.getString(), in.getString(), Optional.ofNullable(in.getOptionalString()))));
    }
}
