package dev.lockstep.expressions.internal;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How a function is called.
 *
 * @param isVariadic whether the last parameter stands for one or more
 * @param defaults of the last parameters
 */
public record Signature(String name, List<TypePattern> parameters, boolean isVariadic, List<Expression> defaults) {
    public static Signature define(String name, ValueType<?>... parameters) {
        return new Signature(name, Stream.of(parameters).map(ValueType::pattern).toList(), false, List.of());
    }

    public static Signature define(String name, List<Kind> parameters) {
        return new Signature(name, parameters.stream().map(TypePattern::of).toList(), false, List.of());
    }

    public Signature variadic() {
        return new Signature(name, parameters, true, defaults);
    }

    /** Lets a call leave out the last arguments, which then have the values that these texts stand for. */
    public Signature withDefaults(String... texts) {
        List<Expression> values = new ArrayList<>();
        for (String text : texts) {
            Type type = ((TypePattern.Exact) parameters.get(parameters.size() - texts.length + values.size())).type();
            values.add(Expression.Literal.of(TextForm.parse(type, text), type));
        }
        return new Signature(name, parameters, isVariadic, List.copyOf(values));
    }

    /** A function of one row. Until the overload says otherwise, it may fail, and a null argument makes it null. */
    public <T> Overload returns(ValueType<T> result, Function<Arguments, T> function) {
        return new Overload(this, result.pattern(), result.nullable(), (types, locale) -> (blocks, out, size) -> {
            Arguments arguments = new Arguments(types, blocks, locale);
            ColumnLoop.rows((in, unused, row) -> {
                        Object value = result.store().of(function.apply(arguments.at(row)));
                        if (value == null) {
                            out.setNull(row);
                        } else {
                            out.set(row, value);
                        }
                    })
                    .fill(blocks, out, size);
        });
    }

    /** The same for a function of whole columns. */
    public Overload loops(TypePattern result, Function<CallLocale, ColumnLoop> loop) {
        return new Overload(this, result, false, (types, locale) -> loop.apply(locale));
    }

    /** Whether a call may be written with so many arguments. */
    public boolean takes(int count) {
        return count >= parameters.size() - defaults.size() && (isVariadic || count <= parameters.size());
    }

    public TypePattern parameter(int index) {
        return parameters.get(Math.min(index, parameters.size() - 1));
    }

    /** Whether these operands fit with no conversion and no default. */
    public boolean admits(List<Expression> operands) {
        return operands.size() >= parameters.size()
                && takes(operands.size())
                && IntStream.range(0, operands.size())
                        .allMatch(i -> parameter(i).admits(operands.get(i).type()));
    }

    /** The type for which the polymorphic parameters stand in a call. */
    Type elementType(List<Expression> operands) {
        for (int i = 0; i < operands.size(); i++) {
            if (parameter(i) instanceof TypePattern.Open open && open != TypePattern.Open.ANY) {
                Type type = operands.get(i).type().plain();
                return open.isArray() ? type.element() : type;
            }
        }
        throw new IllegalStateException(this + " is not polymorphic");
    }

    @Override
    public String toString() {
        return parameters.stream()
                .map(TypePattern::toString)
                .collect(Collectors.joining(", ", name + "(", isVariadic ? "...)" : ")"));
    }

    /** The name under which the table has the rows of a function that returns a set, as one array. */
    public static String asArray(String setFunction) {
        return setFunction + "[]";
    }
}
