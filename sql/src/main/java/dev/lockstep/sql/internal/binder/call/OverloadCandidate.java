package dev.lockstep.sql.internal.binder.call;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.Signature;
import dev.lockstep.expressions.internal.TypePattern;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.binder.value.CollationDerivation;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * An overload that can take a call's arguments.
 *
 * @param types to which the arguments convert
 */
record OverloadCandidate(Overload overload, List<Type> types) {
    /**
     * The candidate, or nothing if some argument does not convert. An empty entry among the arguments is an untyped
     * literal.
     */
    static Optional<OverloadCandidate> of(Overload overload, List<Optional<Type>> arguments) {
        Signature signature = overload.signature();
        if (!signature.takes(arguments.size())) {
            return Optional.empty();
        }
        Optional<Type> element = element(signature, arguments);
        List<Type> types = new ArrayList<>();
        for (Optional<Type> argument : arguments) {
            TypePattern pattern = signature.parameter(types.size());
            Optional<Type> type = instance(pattern, argument, element).filter(pattern::admits);
            boolean converts = !(pattern instanceof TypePattern.Open open) || open.converts();
            if (type.isEmpty() || (argument.isPresent() && !fits(argument.get(), type.get(), converts))) {
                return Optional.empty();
            }
            types.add(type.get());
        }
        return Optional.of(new OverloadCandidate(overload, types));
    }

    private static boolean fits(Type argument, Type parameter, boolean converts) {
        return converts ? Coercion.isImplicit(argument, parameter) : argument.equals(parameter);
    }

    private static Optional<Type> instance(TypePattern pattern, Optional<Type> argument, Optional<Type> element) {
        if (!(pattern instanceof TypePattern.Open open)) {
            return Optional.of(((TypePattern.Exact) pattern).type());
        } else if (open == TypePattern.Open.ANY) {
            return Optional.of(argument.orElse(Type.TEXT));
        }
        Optional<Type> known = open.converts() ? Optional.of(element.orElse(Type.TEXT)) : element;
        return open.isArray() ? known.map(Type::arrayOf) : known;
    }

    /** The widest of the types that the arguments propose for the polymorphic parameters. */
    private static Optional<Type> element(Signature signature, List<Optional<Type>> arguments) {
        Type widest = null;
        for (int i = 0; i < arguments.size(); i++) {
            Type type = arguments.get(i).orElse(null);
            if (type != null
                    && signature.parameter(i) instanceof TypePattern.Open open
                    && open != TypePattern.Open.ANY) {
                Type proposed = open.isArray() && type.kind() == Kind.ARRAY ? type.element() : type;
                widest = widest == null || Coercion.isImplicit(widest, proposed) ? proposed : widest;
            }
        }
        return Optional.ofNullable(widest);
    }

    TypePattern parameter(int index) {
        return overload.signature().parameter(index);
    }

    /** The call, with its arguments converted and its defaults filled in. */
    Expression call(List<BoundValue> arguments, Location location) {
        List<Expression> operands = new ArrayList<>();
        arguments.forEach(argument -> operands.add(Coercion.toType(argument, types.get(operands.size()))));
        List<Expression> defaults = overload.signature().defaults();
        int missing = Math.max(0, overload.signature().parameters().size() - operands.size());
        operands.addAll(defaults.subList(defaults.size() - missing, defaults.size()));
        overload.faultOfConstants(operands).ifPresent(fault -> {
            // A function raises one code for every bad argument. Its message says "not supported" where PostgreSQL
            // would accept the argument.
            boolean unsupported = fault.plainMessage().contains("not supported");
            throw location.error(unsupported ? ErrorCode.SQL_UNSUPPORTED : ErrorCode.SQL_INVALID, fault.plainMessage());
        });
        return new Expression.Call(CollationDerivation.of(arguments).applyTo(overload, operands, location), operands);
    }
}
