package dev.lockstep.format;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.JavaNames;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes records of one class from rows. Any thread may use it. */
final class RecordMapping {
    private static final ClassValue<RecordMapping> BY_CLASS = new ClassValue<>() {
        @Override
        protected RecordMapping computeValue(Class<?> type) {
            return new RecordMapping(type);
        }
    };

    /** Which column each of the record's components takes. */
    private record Binding(Columns columns, List<String> names, List<Integer> indexes) {}

    private final String name;
    private final List<RecordComponent> components;
    private final List<Type> types;
    private final Constructor<?> constructor;

    /** Kept because the rows of one result all have the same columns. */
    private volatile @Nullable Binding lastBinding;

    private RecordMapping(Class<?> type) {
        name = type.getSimpleName();
        if (!type.isRecord()) {
            throw refusal(name + " is not a record class");
        }
        components = List.of(type.getRecordComponents());
        types = components.stream().map(RecordComponent::getGenericType).toList();
        try {
            constructor = type.getDeclaredConstructor(
                    components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException("every record has a canonical constructor", e);
        }
        if (!constructor.trySetAccessible()) {
            throw refusal("the constructor of " + name + " cannot be called; make the record public and export its"
                    + " package, or open the package");
        }
    }

    static <R extends Record> R map(Row row, Class<R> type) {
        return type.cast(BY_CLASS.get(type).create(row));
    }

    private Object create(Row row) {
        Binding binding = bind(row.columns());
        @Nullable Object[] arguments = new Object[components.size()];
        Arrays.setAll(arguments, component -> {
            int column = binding.indexes().get(component);
            return ValueConversion.convertTo(
                    row.get(column), types.get(component), () -> binding.names().get(column));
        });
        try {
            return constructor.newInstance(arguments);
        } catch (InvocationTargetException e) {
            // A canonical constructor declares no checked exception.
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private Binding bind(Columns columns) {
        Binding binding = lastBinding;
        if (binding == null || !binding.columns().equals(columns)) {
            List<String> names = columns.names();
            binding = new Binding(
                    columns,
                    names,
                    components.stream()
                            .map(component -> columnOf(component.getName(), names))
                            .toList());
            lastBinding = binding;
        }
        return binding;
    }

    private int columnOf(String component, List<String> columns) {
        List<Integer> found = JavaNames.columnsFor(component, columns);
        if (found.size() != 1) {
            throw refusal((found.isEmpty() ? "no column is" : "several columns are") + " named like " + name + "."
                    + component + "; the row has " + String.join(", ", columns));
        }
        return found.get(0);
    }

    private static LockstepException refusal(String message) {
        return ErrorCode.ROW_MAPPING_FAILED.error(message);
    }
}
