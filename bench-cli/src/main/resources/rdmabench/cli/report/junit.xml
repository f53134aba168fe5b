<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="rdmabench">
{{#suites}}
  <testsuite name="{{name}}" tests="{{tests}}" failures="{{failures}}" errors="{{errors}}" skipped="{{skips}}" time="{{seconds}}">
{{#cases}}
    <testcase classname="rdmabench.{{command}}" name="{{name}}" time="0">
{{#outcome}}
      <{{outcome}} message="{{message}}">{{#lines}}{{.}}
{{/lines}}</{{outcome}}>
{{/outcome}}
{{^outcome}}
      <system-out>{{#lines}}{{.}}
{{/lines}}</system-out>
{{/outcome}}
    </testcase>
{{/cases}}
  </testsuite>
{{/suites}}
</testsuites>
