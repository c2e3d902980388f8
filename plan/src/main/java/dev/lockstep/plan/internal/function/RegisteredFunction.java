package dev.lockstep.plan.internal.function;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.UserCalls;
import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.EncodedRow;
import dev.lockstep.format.internal.delivery.JavaValues;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.spi.function.ScalarFunction;
import dev.lockstep.spi.function.UserFunction;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A user's function in a plan: its declaration, and its code if this process has it. Two are equal if their declarations are. */
public final class RegisteredFunction {
    private static final int MAX_MESSAGE_LENGTH = 400;

    private final FunctionDeclaration declaration;
    private final @Nullable UserFunction code;
    private final SchemaColumns parameters;
    private final @Nullable Overload overload;

    RegisteredFunction(FunctionDeclaration declaration, @Nullable UserFunction code) {
        this.declaration = declaration;
        this.code = code;
        this.parameters = UserValues.rowsOf(declaration.parameters());
        this.overload = declaration.role() == FunctionDeclaration.Role.SCALAR
                ? UserCalls.scalar(
                        declaration.name(),
                        declaration.version(),
                        declaration.parameterTypes(),
                        declaration.resultType(),
                        declaration.takesNulls(),
                        this::applyScalar)
                : null;
    }

    public FunctionDeclaration declaration() {
        return declaration;
    }

    /** A scalar function as an expression calls it. */
    public Overload overload() {
        return requireNonNull(overload);
    }

    /** The user's object. Call it only within {@link #guarded}. */
    public UserFunction code() {
        if (code == null) {
            throw new IllegalStateException("a plan was run without the code of " + declaration.label());
        }
        return code;
    }

    /** Encoded arguments as the user's code sees them. */
    public Row arguments(byte[] cells) {
        return new EncodedRow(parameters, cells);
    }

    /** The result of a scalar function or an aggregate, in the class that its type's layout names. */
    public Optional<Object> storedResult(@Nullable Object value) {
        return Optional.ofNullable(value).map(present -> JavaValues.exact(declaration.resultType(), present));
    }

    private Optional<Object> applyScalar(byte[] cells) {
        ScalarFunction<?> scalar = (ScalarFunction<?>) code();
        return guarded(() -> storedResult(scalar.apply(arguments(cells))));
    }

    /** Runs the user's code, and turns whatever it throws into FUNCTION_FAILED. Only a failure of the JVM passes, such as a full heap. */
    public <T> T guarded(Callable<T> call) {
        try {
            return call.call();
        } catch (Throwable thrown) {
            if (thrown instanceof VirtualMachineError fatal && !(thrown instanceof StackOverflowError)) {
                throw fatal;
            }
            throw ErrorCode.FUNCTION_FAILED.error(sentence("failed: " + describe(thrown)), thrown);
        }
    }

    /** @param what it has done against its contract, as the rest of a sentence */
    public LockstepException broke(String what) {
        return ErrorCode.FUNCTION_FAILED.error(sentence(what));
    }

    private String sentence(String rest) {
        return "the Java function " + declaration.label() + " " + rest;
    }

    /** A store keeps no stack trace, so the message names the innermost frame in the function's own package. */
    private String describe(Throwable thrown) {
        // An error such as that of a failed static initializer says nothing by itself.
        Throwable cause = thrown.getMessage() == null ? thrown.getCause() : null;
        String what = thrown instanceof LockstepException known
                ? known.plainMessage()
                : thrown + (cause == null ? "" : ": " + cause);
        String ownPackage = code().getClass().getPackageName();
        return (what.length() > MAX_MESSAGE_LENGTH ? what.substring(0, MAX_MESSAGE_LENGTH) + "..." : what)
                + Stream.of(requireNonNullElse(cause, thrown).getStackTrace())
                        .filter(frame -> isWithin(ownPackage, frame.getClassName()) && frame.getFileName() != null)
                        .findFirst()
                        .map(frame -> " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")")
                        .orElse("");
    }

    private static boolean isWithin(String packageName, String className) {
        return packageName.isEmpty() ? !className.contains(".") : className.startsWith(packageName + ".");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RegisteredFunction function && declaration.equals(function.declaration);
    }

    @Override
    public int hashCode() {
        return declaration.name().hashCode();
    }

    @Override
    public String toString() {
        return declaration.label();
    }
}
