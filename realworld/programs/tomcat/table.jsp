<%@ page import="org.apache.commons.lang3.StringUtils" %><% for (int i = 1; i <= 3; i++) { %><%= StringUtils.repeat("*", i) %> <% } %>${param.n * 2}
