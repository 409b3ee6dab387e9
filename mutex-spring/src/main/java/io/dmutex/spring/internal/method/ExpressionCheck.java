package io.dmutex.spring.internal.method;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Finds, without calling anything, what an expression refers to that does not exist. */
record ExpressionCheck(Arguments arguments, BeanFactory beans, StandardEvaluationContext shared) {
  void run(SpelNode root) {
    check(root, /* inElement= */ false);
  }

  /** Within a projection or selection, a bare name is a member of the element. */
  private void check(SpelNode node, boolean inElement) {
    if (node instanceof CompoundExpression) {
      checkChain(node, inElement);
      return;
    }
    if (node instanceof VariableReference) {
      typeOf(node, inElement);
    } else if (node instanceof PropertyOrFieldReference bare && !inElement) {
      throw new IllegalArgumentException(
          "%s refers to nothing; write an argument as #%<s".formatted(bare.getName()));
    } else if (node instanceof FunctionReference
        || (node instanceof MethodReference && !inElement)) {
      throw new IllegalArgumentException("there is no function " + node.toStringAST());
    } else if (node instanceof BeanReference) {
      requireBean(node.toStringAST().substring(1).replace("'", ""));
    } else if (node instanceof TypeReference) {
      node.getValue(new ExpressionState(shared));
    }
    checkChildren(node, inElement);
  }

  private void checkChildren(SpelNode node, boolean inElement) {
    boolean overElements = node instanceof Projection || node instanceof Selection;
    for (int i = 0; i < node.getChildCount(); i++) {
      check(node.getChild(i), inElement || overElements);
    }
  }

  private void checkChain(SpelNode chain, boolean inElement) {
    SpelNode first = chain.getChild(0);
    check(first, inElement);
    Class<?> type = first instanceof VariableReference ? typeOf(first, inElement) : Object.class;
    for (int i = 1; i < chain.getChildCount(); i++) {
      SpelNode link = chain.getChild(i);
      type = typeAfter(ClassUtils.resolvePrimitiveIfNecessary(type), link);
      // A map's key may be a bare word, as in #headers[tenant].
      boolean mayBeBare = !(link instanceof MethodReference);
      checkChildren(link, inElement || mayBeBare);
    }
  }

  private Class<?> typeOf(SpelNode variable, boolean inElement) {
    String name = variable.toStringAST().substring(1);
    return inElement && name.equals("this") ? Object.class : arguments.typeOf(name);
  }

  /** Returns {@code Object} where only the call can tell. */
  private static Class<?> typeAfter(Class<?> type, SpelNode link) {
    if (type == Object.class
        || type == Optional.class
        || Modifier.isAbstract(type.getModifiers())) {
      return Object.class;
    }
    if (link instanceof MethodReference call) {
      if (Arrays.stream(type.getMethods()).noneMatch(m -> m.getName().equals(call.getName()))) {
        throw missing(type, "method", call.getName());
      }
    } else if (link instanceof PropertyOrFieldReference property) {
      String name = property.getName();
      return propertyType(type, name).orElseThrow(() -> missing(type, "property", name));
    }
    return Object.class;
  }

  private static Optional<Class<?>> propertyType(Class<?> type, String name) {
    String capital = StringUtils.capitalize(name);
    List<String> getters = List.of(name, "get" + name, "get" + capital, "is" + capital);
    return Arrays.stream(type.getMethods())
        .filter(method -> method.getParameterCount() == 0 && getters.contains(method.getName()))
        .sorted(Comparator.comparing(Method::isBridge))
        .<Class<?>>map(Method::getReturnType)
        .findFirst()
        .or(
            () ->
                Arrays.stream(type.getFields())
                    .filter(field -> field.getName().equals(name))
                    .<Class<?>>map(Field::getType)
                    .findFirst());
  }

  private void requireBean(String name) {
    if (!beans.containsBean(name)) {
      throw new IllegalArgumentException("there is no bean named '" + name + "'");
    }
  }

  private static IllegalArgumentException missing(Class<?> type, String kind, String name) {
    return new IllegalArgumentException(
        "%s has no public %s '%s'".formatted(type.getSimpleName(), kind, name));
  }
}
