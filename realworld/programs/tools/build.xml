<project default="all">
  <target name="all">
    <copy file="stock.xml" todir="out"><filterset begintoken="n" endtoken="t"><filter token="u" value="screw"/></filterset></copy>
    <javac srcdir="." includes="Stock.java" destdir="out" includeantruntime="false"/>
    <java classname="Stock" classpath="out"/>
    <checksum file="out/stock.xml" algorithm="SHA-256"/>
  </target>
</project>
